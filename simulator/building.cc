#include "simulator/building.h"

#include <algorithm>
#include <array>
#include <opencv2/imgproc.hpp>
#include <vector>

#include "common/vision/region.h"

namespace koalition {

Building::Building(uint64_t seed) : origin_(-1, -6), free_(240, 460, uchar{0}), decor_of_(free_.size(), 0) {
  constexpr double kWall = 0.15;
  SeededRandom random(seed);
  const auto draw = [&](double low, double high) { return std::round(random.Uniform(low, high) * 10) / 10; };
  const double half = draw(0.7, 0.9);
  const double length = draw(10, 12);
  AddRoom(RoomKind::kCorridor, {0, -half, length, 2 * half}, random);
  for (const int side : {1, -1}) {
    const std::array cuts{0.0, length / 3 + draw(-0.4, 0.4), 2 * length / 3 + draw(-0.4, 0.4), length + kWall};
    for (int i = 0; i < 3; ++i) {
      const double depth = draw(3, 4.2);
      const cv::Rect2d floor(cuts[i], side > 0 ? half + kWall : -half - kWall - depth, cuts[i + 1] - cuts[i] - kWall,
                             depth);
      AddRoom(RoomKind::kRoom, floor, random);
      const Point door(floor.x + draw(0.7, floor.width - 0.7), side * (half + kWall / 2));
      doorways_.push_back(door);
      Clear({door - Point(0.5, kWall), cv::Size2d(1, 2 * kWall)});
    }
  }
  const std::array size{draw(5.5, 7.5), draw(6, 8), draw(-1.5, 1.5)};
  AddRoom(RoomKind::kHall, {length + kWall, size[2] - size[1] / 2, size[0], size[1]}, random);
  doorways_.emplace_back(length + kWall / 2, 0);
  Clear({length - kWall, -half, 3 * kWall, 2 * half});
  Finish();
}

void Building::Clear(const cv::Rect2d& floor) {
  const Point half_cell(kCellMeters / 2, kCellMeters / 2);
  const cv::Rect cells(CellOf(floor.tl() + half_cell), CellOf(floor.br() + half_cell));
  decor_of_(cells).setTo(static_cast<int>(decors_.size()) - 1, free_(cells) == 0);
  free_(cells) = 255;
}

void Building::AddRoom(RoomKind kind, const cv::Rect2d& floor, SeededRandom& random) {
  rooms_.push_back({kind, floor});
  decors_.push_back(DrawDecor(kind, random));
  Clear(floor);
}

absl::StatusOr<Building> Building::FromMap(const RosMap& map, uint64_t seed) {
  constexpr int kDecorCells = 100;
  constexpr int kDecors = 12;
  const cv::Rect2d known = cv::boundingRect(map.free);
  RETURN_IF_ERROR(Require(!known.empty(), "the map has no free floor"));
  std::vector<cv::Point2f> corners;
  for (const Point corner : {known.tl(), known.br(), Point(known.x, known.br().y), Point(known.br().x, known.y)})
    corners.emplace_back(map.origin.ToWorld(corner * map.cell_meters));
  const cv::Rect meters = Grown(cv::boundingRect(corners), 1);
  RETURN_IF_ERROR(Require(std::max(meters.width, meters.height) <= 190, "the map's free floor is over 190 m across"));

  Building building;
  building.origin_ = meters.tl();
  const double scale = map.cell_meters / kCellMeters;
  const Point along = Direction(map.origin.heading) * scale;
  const Point shift =
      (map.origin.ToWorld(Point(0.5, 0.5) * map.cell_meters) - building.origin_) / kCellMeters - Point(0.5, 0.5);
  // Laser maps are speckled, and their thin walls must survive a coarser grid.
  const cv::Mat thick = Morph(map.free, cv::MORPH_ERODE, 2 * cvFloor(0.5 / scale) + 1);
  cv::Mat free;
  cv::warpAffine(thick, free, cv::Matx23d(along.x, -along.y, shift.x, along.y, along.x, shift.y),
                 meters.size() * cvRound(1 / kCellMeters), cv::INTER_NEAREST);
  const std::vector<Region> floors = FindRegions(Morph(free, cv::MORPH_OPEN, 5), 1600);
  RETURN_IF_ERROR(Require(!floors.empty(), "the map has no stretch of free floor of 4 square metres"));
  building.free_ = cv::Mat1b::zeros(free.size());
  building.free_(floors[0].box).setTo(255, floors[0].mask);

  SeededRandom random(seed);
  for (int i = 0; i < kDecors; ++i) building.decors_.push_back(DrawDecor(static_cast<RoomKind>(i % 3), random));
  cv::Mat1b blocks(free.size() / kDecorCells + cv::Size(1, 1));
  for (uchar& block : blocks) block = random.Below(kDecors);
  cv::resize(blocks, building.decor_of_, free.size(), 0, 0, cv::INTER_NEAREST);
  building.Finish();
  return building;
}

void Building::Finish() { cv::distanceTransform(free_, clearance_, cv::DIST_L2, cv::DIST_MASK_PRECISE); }

double Building::Clearance(Point at) const {
  if (!extent().contains(at)) return 0;
  cv::Mat1f value;
  cv::getRectSubPix(clearance_, {1, 1}, (at - origin_) / kCellMeters - Point(0.5, 0.5), value);
  return std::max(0.0, (value(0) - 0.5) * kCellMeters);
}

// Amanatides and Woo (1987), after leaps through open floor.
Building::Hit Building::Cast(Point from, Point direction) const {
  const Point start = (from - origin_) / kCellMeters;
  double travelled = 0;
  for (double room = 0; (room = clearance_(CellOf(from + direction * travelled * kCellMeters))) > 3;)
    travelled += room - 2;
  cv::Point cell = CellOf(from + direction * travelled * kCellMeters);
  const cv::Point step(direction.x < 0 ? -1 : 1, direction.y < 0 ? -1 : 1);
  const Point pace(1 / std::max(1e-9, std::abs(direction.x)), 1 / std::max(1e-9, std::abs(direction.y)));
  Point next(std::abs(cell.x + (step.x > 0 ? 1 : 0) - start.x) * pace.x,
             std::abs(cell.y + (step.y > 0 ? 1 : 0) - start.y) * pace.y);
  Hit hit{0, false};
  while (free_(cell) != 0) {
    hit = {std::min(next.x, next.y) * kCellMeters, next.x < next.y};
    hit.faces_x ? (cell.x += step.x, next.x += pace.x) : (cell.y += step.y, next.y += pace.y);
  }
  return hit;
}

}  // namespace koalition
