#include "common/motion/floor_map.h"

#include <algorithm>
#include <utility>

namespace koalition {
namespace {

constexpr double kCoverMeters = 2.6;
constexpr double kBlindMeters = 0.5;  // Nearer than this, something low is under the camera's view.
constexpr int kMostEvidence = 6;

}  // namespace

void FloorMap::Include(const cv::Rect& area) {
  if ((bounds_ & area) == area) return;
  const cv::Rect grown = bounds_ | Grown(area, 10);
  if (std::max(grown.width, grown.height) > kMaxSideCells) return;
  const cv::Rect old = std::exchange(bounds_, grown);
  const std::vector<Cell> cells = std::exchange(cells_, std::vector<Cell>(grown.area()));
  for (int y = 0; y < old.height; ++y) std::copy_n(&cells[y * old.width], old.width, Find({old.x, old.y + y}));
}

void FloorMap::Hit(Point at) {
  constexpr int kSettledHits = 40;  // After these the surface stays put, so that it can correct a drifting pose.
  Cell* cell = Find(CellOf(at));
  if (cell == nullptr) return;
  if (!cell->blocked()) cell->hits = 0;
  if (cell->hits < kSettledHits) cell->surface += (cv::Point2f(at) - cell->surface) / ++cell->hits;
  if (std::exchange(cell->stamp, stamp_) != stamp_ || !cell->blocked())
    cell->evidence = static_cast<int8_t>(std::clamp(cell->evidence + 2, 1, kMostEvidence));
}

void FloorMap::AddObstacle(Point at) {
  Include(Grown({CellOf(at), cv::Size(1, 1)}, 10));
  Hit(at);
}

void FloorMap::Pass(Point from, Point to, bool measured) {
  const double length = Length(to - from);
  const Point along = (to - from) / length;
  bool in_sight = true;
  for (int step = 0; step < length / (0.7 * kCellMeters); ++step) {
    const double range = step * 0.7 * kCellMeters;
    Cell* cell = Find(CellOf(from + along * range));
    if (cell == nullptr) return;
    in_sight &= measured || !cell->blocked();
    cell->covered |= in_sight && range < kCoverMeters;
    if (!measured || cell->stamp == stamp_) continue;
    // A ray that grazes a wall crosses the free part of its cells.
    const bool through =
        range > kBlindMeters && range < length - 0.25 && std::abs(along.cross(Point(cell->surface) - from)) < 0.035;
    if (cell->blocked() && !through) continue;
    cell->evidence = static_cast<int8_t>(std::max(-1, cell->evidence - 1));
    cell->stamp = stamp_;
  }
}

void FloorMap::Add(const Pose& pose, const Scan& scan, const std::vector<Point>& movers) {
  stamp_ = stamp_ % 255 + 1;
  cv::Rect area(CellOf(pose.at), cv::Size(1, 1));
  for (const Scan::Ray& ray : scan.rays) area |= cv::Rect(CellOf(pose.ToWorld(ray.end)), cv::Size(1, 1));
  Include(Grown(area, 10));
  for (const Scan::Ray& ray : scan.rays) {
    const Point end = pose.ToWorld(ray.end);
    if (ray.hit && std::ranges::none_of(movers, [&](Point mover) { return Length(mover - end) < kMoverMeters; }))
      Hit(end);
  }
  for (const Scan::Ray& ray : scan.rays) Pass(pose.at, pose.ToWorld(ray.end), scan.measured);
  for (int i = 0; i < 25; ++i) {
    if (Cell* under = Find(CellOf(pose.at) + cv::Point(i % 5 - 2, i / 5 - 2))) under->covered = true;
  }
}

}  // namespace koalition
