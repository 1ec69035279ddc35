#pragma once

#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "common/motion/floor_map.h"
#include "common/motion/wall_compass.h"
#include "common/motion/whereabouts.h"
#include "robot_agent/bases/base.h"

namespace koalition {

// Keeps the robot's pose and its map, from odometry, proximity and depth.
class Localizer {
 public:
  Localizer(Whereabouts start, const std::optional<Camera>& camera);

  void Feel(const BaseReading& reading, double seconds, double radius_meters, const std::vector<Point>& movers);

  // The base's odometry starts again from anywhere.
  void Restart();

  // Returns where the robot was when the frame was taken. `depth` may be empty.
  Whereabouts See(const cv::Mat& depth, double seconds, const std::vector<Point>& movers);

  const Whereabouts& whereabouts() const { return whereabouts_; }
  FloorMap& map() { return map_; }
  std::optional<Camera> camera() const { return scanner_ ? std::optional(scanner_->camera()) : std::nullopt; }

 private:
  // The step from the present pose to the one at that time.
  Pose StepBackTo(double seconds) const;

  Whereabouts whereabouts_;
  std::optional<FloorScanner> scanner_;
  FloorMap map_;
  WallCompass compass_;
  double distance_scale_ = 1;  // What the wheels' steady errors have turned out to be.
  double turn_scale_ = 1;
  std::deque<std::pair<double, Pose>> odometry_;  // Of the last moments.
  Pose seen_from_;
  bool corrected_ = false;  // The latest frame had depth.
};

}  // namespace koalition
