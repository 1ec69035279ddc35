#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "robot_agent/driving/behaviour.h"

namespace koalition {

// Follows a planned way, and plans again each second and after each bump.
class Navigator {
 public:
  using Plan = std::function<std::vector<Point>(const Planner&)>;

  // Nothing at the end of the way, or if there is none, or once the robot has been stuck for a while.
  std::optional<Velocity> Follow(const Situation& situation, const Plan& plan);

  // Follows the way to within `tolerance_meters` of a point.
  std::optional<Velocity> GoTo(const Situation& situation, Point target, double tolerance_meters);

  // Why Follow gave nothing.
  bool arrived() const { return arrived_; }

  // Has the next step plan again.
  void Replan() { planned_seconds_ = -1e9; }

  const std::vector<Point>& way() const { return way_; }

 private:
  bool IsStuck(const Situation& situation);

  std::vector<Point> way_;
  bool arrived_ = false;
  double planned_seconds_ = -1e9;
  double backing_until_seconds_ = 0;
  double waiting_until_seconds_ = 0;
  Point anchor_;  // Where it last made progress.
  double anchored_seconds_ = 0;
  double stepped_seconds_ = -1e9;
};

}  // namespace koalition
