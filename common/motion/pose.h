#pragma once

#include <cmath>
#include <numbers>
#include <opencv2/core/types.hpp>

namespace koalition {

// The floor is a plane, in metres. A robot's x points ahead and its y to the left; angles are anticlockwise radians.
using Point = cv::Point2d;

inline constexpr double kPi = std::numbers::pi;
constexpr double Radians(double degrees) { return degrees * kPi / 180; }
constexpr double Degrees(double radians) { return radians * 180 / kPi; }

// The same direction, from -pi to pi.
inline double Wrapped(double angle) { return std::remainder(angle, 2 * kPi); }
inline Point Direction(double angle) { return {std::cos(angle), std::sin(angle)}; }
inline double Bearing(Point offset) { return std::atan2(offset.y, offset.x); }
inline double Length(Point offset) { return std::sqrt(offset.dot(offset)); }

struct Pose {
  Point at;
  double heading = 0;

  // From and to the coordinates of a robot that has this pose.
  Point ToWorld(Point local) const {
    const Point ahead = Direction(heading);
    return at + ahead * local.x + Point(-ahead.y, ahead.x) * local.y;
  }
  Point ToLocal(Point world) const { return Pose{{}, -heading}.ToWorld(world - at); }

  Pose Then(const Pose& step) const { return {ToWorld(step.at), Wrapped(heading + step.heading)}; }
  Pose StepTo(const Pose& other) const { return {ToLocal(other.at), Wrapped(other.heading - heading)}; }
  Pose Inverse() const { return StepTo({}); }

  // How far to turn to face `target`.
  double TurnTo(Point target) const { return Wrapped(Bearing(target - at) - heading); }
};

// The step of a robot that rolls `meters` while it turns by `angle`.
inline Pose Arc(double meters, double angle) { return {Direction(angle / 2) * meters, angle}; }

struct Velocity {
  double forward = 0;  // In metres a second.
  double turn = 0;     // In radians a second.

  bool IsStill() const { return forward == 0 && turn == 0; }
};

// No position is farther than this from its frame's origin.
inline constexpr double kMaxCoordinateMeters = 10'000;
inline bool IsSound(Point at) { return Length(at) <= kMaxCoordinateMeters; }  // False for NaN.

}  // namespace koalition
