#include "robot_agent/bases/koala_sensors.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace koalition {

// Measured from the Webots model of the robot.
std::vector<Sensor> KoalaInfrared() {
  constexpr double kLeft[8][3] = {{175, 15, 6},  {169, 40, 11},  {160, 70, 17},    {140, 120, 46},
                                  {55, 140, 90}, {-50, 140, 90}, {-120, 125, 139}, {-130, 48, 180}};
  std::vector<Sensor> sensors;
  for (const int side : {1, -1}) {
    for (const auto& [x, y, degrees] : kLeft) {
      sensors.push_back({absl::StrCat(side == 1 ? "L" : "R", sensors.size() % 8),
                         {Point(x, side * y) / 1000, side * Radians(degrees)}});
    }
  }
  return sensors;
}

// Their places on the robot are estimated from their names.
std::vector<Sensor> KoalaSonars() {
  return {{"left-rear", {{-0.08, 0.15}, kPi / 2}},    {"left-front", {{0.08, 0.15}, kPi / 2}},
          {"front-left", {{0.15, 0.1}, kPi / 4}},     {"front", {{0.17, 0}, 0}},
          {"front-right", {{0.15, -0.1}, -kPi / 4}},  {"right-front", {{0.08, -0.15}, -kPi / 2}},
          {"right-rear", {{-0.08, -0.15}, -kPi / 2}}, {"back-right", {{-0.16, -0.07}, kPi}},
          {"back-left", {{-0.16, 0.07}, kPi}}};
}

absl::StatusOr<std::vector<Sensor>> Reordered(const std::vector<Sensor>& sensors, const std::string& names) {
  if (names.empty()) return sensors;
  const absl::Status refusal =
      Require(false, "the sensor order must name each of these once: ",
              absl::StrJoin(sensors, ",", [](std::string* out, const Sensor& sensor) { *out += sensor.name; }));
  std::vector<Sensor> left = sensors;
  std::vector<Sensor> ordered;
  for (const absl::string_view name : absl::StrSplit(names, absl::ByAnyChar(", "), absl::SkipEmpty())) {
    const auto found =
        std::ranges::find_if(left, [&](const Sensor& sensor) { return absl::EqualsIgnoreCase(sensor.name, name); });
    if (found == left.end()) return refusal;
    ordered.push_back(*found);
    left.erase(found);
  }
  if (!left.empty()) return refusal;
  return ordered;
}

}  // namespace koalition
