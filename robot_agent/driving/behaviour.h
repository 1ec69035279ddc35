#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "common/base/random.h"
#include "common/base/status.h"
#include "common/motion/planner.h"

namespace koalition {

struct Limits {
  double meters_per_second = 0.3;
  double radians_per_second = 1.2;
  double radius_meters = 0.2;  // Of a circle round the axle's middle that holds the robot.
};

// Where the robot was stopped by a bumper or, on one that has none, by a proximity sensor.
enum class Bump { kNone, kLeft, kRight, kBehind };

// The bins of the behaviour histogram.
enum class Act { kPattern, kRightTurn, kLeftTurn, kBack, kStop, kBumper };
inline constexpr std::array<const char*, 6> kActNames = {"pattern", "right turn", "left turn",
                                                         "back",    "stop",       "bumper"};
using ActCounts = std::array<uint32_t, kActNames.size()>;

struct Teammate {
  Point at;
  Point goal;
};

inline std::vector<Point> PlacesOf(const std::vector<Teammate>& teammates) {
  std::vector<Point> places;
  places.reserve(teammates.size());
  for (const Teammate& teammate : teammates) places.push_back(teammate.at);
  return places;
}

// What a behaviour knows at one step.
struct Situation {
  double seconds;  // Of driving: it stands still while the robot is held.
  Pose pose;
  Bump bump;  // At the previous step.
  FloorMap& map;
  const std::vector<Teammate>& teammates;
  const Limits& limits;
  ActCounts& counts;
  SeededRandom& random;

  void Count(Act act) const { ++counts[static_cast<int>(act)]; }
  Planner Plan() const { return {map, limits.radius_meters, PlacesOf(teammates)}; }

  // Turns on the spot, slowing down as `angle` runs out.
  Velocity Turn(double angle) const {
    return {0, std::clamp(5 * angle, -limits.radians_per_second, limits.radians_per_second)};
  }
};

// Something that takes the motors for a while. Another may take them in between its steps.
class Behaviour {
 public:
  virtual ~Behaviour() = default;

  // Nothing once it has finished, or has nothing to do just now.
  virtual std::optional<Velocity> Step(const Situation& situation) = 0;

  virtual std::string Activity() const = 0;

  // Where it is heading, for teammates to keep away from.
  virtual std::optional<Point> Goal() const { return std::nullopt; }

  // Once it has finished: what came of it.
  virtual absl::StatusOr<std::string> Outcome() const { return "done"; }
};

}  // namespace koalition
