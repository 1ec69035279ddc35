#pragma once

#include <algorithm>
#include <vector>

#include "common/motion/ros_map.h"
#include "simulator/decor.h"

namespace koalition {

// Walls on a grid, and the looks of the floor between them.
class Building {
 public:
  static constexpr double kCellMeters = 0.05;

  struct Room {
    RoomKind kind;
    cv::Rect2d floor;
  };

  // A corridor with three rooms on each side, and a hall at its end.
  explicit Building(uint64_t seed);

  // The map's largest stretch of free floor. `seed` chooses the looks.
  static absl::StatusOr<Building> FromMap(const RosMap& map, uint64_t seed);

  struct Hit {
    double meters;
    bool faces_x;  // The wall runs along y.
  };
  // `direction` has length 1.
  Hit Cast(Point from, Point direction) const;

  // The distance to the nearest wall.
  double Clearance(Point at) const;

  const Decor& DecorAt(Point at) const {
    const Point cell = (at - origin_) * (1 / kCellMeters);
    return decors_[decor_of_(std::clamp(static_cast<int>(cell.y), 0, free_.rows - 1),
                             std::clamp(static_cast<int>(cell.x), 0, free_.cols - 1))];
  }

  cv::Rect2d extent() const { return {origin_, cv::Size2d(free_.size()) * kCellMeters}; }
  const cv::Mat1b& free() const { return free_; }            // Row 0 has the least y.
  const std::vector<Room>& rooms() const { return rooms_; }  // The corridor first. None for a map.
  const std::vector<Point>& doorways() const { return doorways_; }

 private:
  Building() = default;
  void Clear(const cv::Rect2d& floor);
  void AddRoom(RoomKind kind, const cv::Rect2d& floor, SeededRandom& random);
  void Finish();
  cv::Point CellOf(Point at) const {
    return {cvFloor((at.x - origin_.x) / kCellMeters), cvFloor((at.y - origin_.y) / kCellMeters)};
  }

  Point origin_;
  cv::Mat1b free_;
  cv::Mat1b decor_of_;
  cv::Mat1f clearance_;
  std::vector<Decor> decors_;
  std::vector<Room> rooms_;
  std::vector<Point> doorways_;
};

}  // namespace koalition
