#pragma once

#include <string>
#include <vector>

#include "robot_agent/bases/base.h"

namespace koalition {

struct Sensor {
  std::string name;
  Pose pose;
};

// The 16 infrared sensors of a Koala 1 or Silver: L0 to L7 and then R0 to R7, each side from front to back.
std::vector<Sensor> KoalaInfrared();
inline constexpr double kInfraredRangeMeters = 0.2;

// The 9 sonars of a Koala 2.5, in the order of its reply.
std::vector<Sensor> KoalaSonars();

// The same sensors in the order that `names` gives, with commas between. Empty keeps the order.
absl::StatusOr<std::vector<Sensor>> Reordered(const std::vector<Sensor>& sensors, const std::string& names);

}  // namespace koalition
