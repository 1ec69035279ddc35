#include "robot_agent/bases/wheels.h"

#include <algorithm>

namespace koalition {

std::array<int, 2> Wheels::Speeds(Velocity velocity, double unit, int limit) const {
  const double left = (velocity.forward - velocity.turn * track_meters_ / 2) / unit;
  const double right = (velocity.forward + velocity.turn * track_meters_ / 2) / unit;
  const double scale = limit / std::max({std::abs(left), std::abs(right), 1.0 * limit});
  return {cvRound(left * scale), cvRound(right * scale)};
}

absl::Status Wheels::Count(std::array<int64_t, 2> counts, double seconds) {
  constexpr double kTopMetersPerSecond = 1;
  if (counts_ && refusals_ < 3) {
    const auto rolled = [&](int side) {
      const double pulses = static_cast<double>(counts[side]) - static_cast<double>((*counts_)[side]);
      return std::remainder(pulses, std::ldexp(1, counter_bits_)) * pulse_meters_;
    };
    if (std::max(std::abs(rolled(0)), std::abs(rolled(1))) > kTopMetersPerSecond * (seconds - seconds_ + 0.1)) {
      ++refusals_;
      return absl::DataLossError("the wheel encoders jumped");
    }
    Move(Arc((rolled(0) + rolled(1)) / 2, (rolled(1) - rolled(0)) / track_meters_));
  }
  counts_ = counts;
  seconds_ = seconds;
  refusals_ = 0;
  return absl::OkStatus();
}

}  // namespace koalition
