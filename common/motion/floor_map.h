#pragma once

#include <vector>

#include "common/motion/floor_scan.h"

namespace koalition {

// What is this near to where another robot last said it was is taken to be that robot.
inline constexpr double kMoverMeters = 0.5;

// One robot's picture of the floor: what is in the way, and what has been looked at. It grows as the robot goes.
class FloorMap {
 public:
  static constexpr double kCellMeters = 0.1;
  static constexpr int kMaxSideCells = 2000;

  struct Cell {
    cv::Point2f surface;   // The mean of the hits.
    uint8_t hits = 0;      // That make up the mean.
    int8_t evidence = 0;   // Above 0 for an obstacle, below 0 for floor.
    uint8_t stamp = 0;     // Of the latest scan that changed `evidence`.
    bool covered = false;  // Seen from near enough to find an object.
    bool team_covered = false;
    bool team_blocked = false;

    bool blocked() const { return evidence > 0; }
  };

  static cv::Point CellOf(Point at) { return {cvFloor(at.x / kCellMeters), cvFloor(at.y / kCellMeters)}; }
  static Point CentreOf(cv::Point cell) { return (Point(cell) + Point(0.5, 0.5)) * kCellMeters; }

  // Hits near `movers` are other robots, and are left out.
  void Add(const Pose& pose, const Scan& scan, const std::vector<Point>& movers);

  // Something that a proximity sensor or a bumper has found.
  void AddObstacle(Point at);

  // Makes room for `area`, unless the map would then be over its largest size.
  void Include(const cv::Rect& area);

  // Null outside the map.
  Cell* Find(cv::Point cell) {
    return bounds_.contains(cell) ? &cells_[(cell.y - bounds_.y) * bounds_.width + cell.x - bounds_.x] : nullptr;
  }
  const Cell* Find(cv::Point cell) const { return const_cast<FloorMap*>(this)->Find(cell); }
  const cv::Rect& bounds() const { return bounds_; }

 private:
  void Hit(Point at);
  void Pass(Point from, Point to, bool measured);

  cv::Rect bounds_;
  std::vector<Cell> cells_;
  uint8_t stamp_ = 0;
};

}  // namespace koalition
