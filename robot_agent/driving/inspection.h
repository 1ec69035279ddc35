#pragma once

#include <optional>
#include <string>
#include <vector>

#include "robot_agent/driving/navigator.h"

namespace koalition {

// Looks at an object from four sides, or from those that the robot can reach. The camera points ahead, so the robot
// drives to each side, turns to the object, and waits.
class Inspection : public Behaviour {
 public:
  // `first_side` is the direction from the object to the first viewpoint.
  Inspection(Point object, double first_side) : object_(object), first_side_(first_side) {}

  std::optional<Velocity> Step(const Situation& situation) override;
  std::string Activity() const override { return "looking at an object"; }
  std::optional<Point> Goal() const override { return object_; }
  absl::StatusOr<std::string> Outcome() const override;

  // The camera has found the object here.
  void Correct(Point object);

  int sides_seen() const { return sides_seen_; }

 private:
  std::vector<Point> WayToSide(const Situation& situation, const Planner& planner) const;
  void NextSide();

  Point object_;
  const double first_side_;
  int side_ = 0;
  int sides_seen_ = 0;
  bool found_ = false;  // From this side.
  Navigator navigator_;
  std::optional<double> arrived_seconds_;
  std::optional<double> facing_seconds_;
};

}  // namespace koalition
