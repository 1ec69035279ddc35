#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/base/status.h"
#include "common/motion/pose.h"

namespace koalition {

// Something that a proximity sensor has found.
struct Echo {
  Pose sensor;  // On the robot.
  double range_meters = 0;

  Point At() const { return sensor.ToWorld({range_meters, 0}); }
};

struct BaseReading {
  Pose odometry;  // From wherever the base was opened.
  std::vector<Echo> echoes;
  bool left_bumper = false;
  bool right_bumper = false;
  std::optional<double> battery_volts;
  bool battery_low = false;
  std::string hazard;  // Any other reason not to drive.
};

inline constexpr double kControlSeconds = 0.05;
inline constexpr double kSpeedHoldsSeconds = 0.2;

// A robot's wheels and sensors. Call Read and Drive every kControlSeconds, from one thread. No call waits for much over
// 100 ms, and a later one may work after an error.
class Base {
 public:
  virtual ~Base() = default;

  virtual absl::StatusOr<BaseReading> Read() = 0;

  // OK means that the robot has taken the speed. It holds for kSpeedHoldsSeconds, and then the robot stops, even if
  // this process has hung or died.
  virtual absl::Status Drive(Velocity velocity) = 0;
};

// What differs between robots of one kind. Zero or empty is that kind's usual value.
struct BaseOptions {
  double pulse_millimeters = 0;
  double track_meters = 0;
  uint32_t baud = 0;
  double low_battery_volts = 0;
  std::string sensor_order;  // The proximity sensors' names, as they come on the wire.

  BaseOptions Or(const BaseOptions& usual) const {
    const auto either = [](auto own, auto other) { return own != 0 ? own : other; };
    return {either(pulse_millimeters, usual.pulse_millimeters), either(track_meters, usual.track_meters),
            either(baud, usual.baud), either(low_battery_volts, usual.low_battery_volts), sensor_order};
  }
};

}  // namespace koalition
