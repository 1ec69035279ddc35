#include "robot_agent/driving/safety.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "common/base/text.h"

namespace koalition {

std::string Holds::Check(const absl::StatusOr<BaseReading>& reading, bool stopped, double seconds) {
  // A flat battery's voltage comes back for a while once the motors rest.
  constexpr double kBatteryRestSeconds = 120;
  if (reading.ok() && reading->battery_low) low_battery_seconds_ = seconds;
  if (!reading.ok()) return Printable(reading.status().message().substr(0, 300));
  if (stopped) return "an operator has stopped it";
  if (!reading->hazard.empty()) return reading->hazard;
  if (seconds < low_battery_seconds_ + kBatteryRestSeconds) return "the battery is low";
  return seconds > frame_seconds_ + kStaleFrameSeconds ? "the camera gives no frames" : "";
}

Allowed Restrain(Velocity wanted, const BaseReading& reading, const Limits& limits) {
  constexpr double kStopMeters = 0.04;
  constexpr double kBrakeSeconds = 0.4;
  if (!std::isfinite(wanted.forward + wanted.turn)) return {};
  const double direction = wanted.forward < 0 ? -1 : 1;
  double fastest = limits.meters_per_second * (direction < 0 ? 0.5 : 1);
  Bump bump = Bump::kNone;
  const double reach = limits.radius_meters + 0.03;
  for (const Echo& echo : reading.echoes) {
    const Point at = echo.At();
    // A range of 0 only says "too near to tell", so beside the robot it is no reason to stop.
    const bool beside = echo.range_meters == 0 && direction * std::cos(echo.sensor.heading) < 0.3;
    if (beside || direction * at.x < 0.03 || std::abs(at.y) >= reach) continue;
    const double gap = direction * at.x - std::sqrt(reach * reach - at.y * at.y);
    fastest = std::min(fastest, gap / kBrakeSeconds);
    if (gap < kStopMeters) bump = direction < 0 ? Bump::kBehind : at.y > 0 ? Bump::kLeft : Bump::kRight;
  }
  if (direction > 0 && (reading.left_bumper || reading.right_bumper))
    bump = reading.left_bumper ? Bump::kLeft : Bump::kRight;
  const double turn = std::clamp(wanted.turn, -limits.radians_per_second, limits.radians_per_second);
  if (wanted.forward == 0) return {{0, turn}};
  if (bump != Bump::kNone) return {{}, bump};
  return {{direction * std::min(std::abs(wanted.forward), fastest), turn}};
}

}  // namespace koalition
