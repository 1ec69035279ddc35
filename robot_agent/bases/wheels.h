#pragma once

#include <array>
#include <optional>

#include "robot_agent/bases/base.h"

namespace koalition {

// The arithmetic of two driven sides. Pairs are left, then right.
class Wheels {
 public:
  // The encoders wrap at `counter_bits`.
  Wheels(double pulse_meters, double track_meters, int counter_bits)
      : pulse_meters_(pulse_meters), track_meters_(track_meters), counter_bits_(counter_bits) {}

  // The sides' speeds in steps of `unit` metres a second. Past `limit` steps both are scaled down, to keep the curve.
  std::array<int, 2> Speeds(Velocity velocity, double unit, int limit) const;

  // Takes the encoders' counts. A jump that no wheel could make is refused. If the counts stay there, as after the
  // robot has reset, counting goes on from them.
  absl::Status Count(std::array<int64_t, 2> counts, double seconds);

  void Move(const Pose& step) { odometry_ = odometry_.Then(step); }
  const Pose& odometry() const { return odometry_; }

 private:
  const double pulse_meters_;
  const double track_meters_;
  const int counter_bits_;
  std::optional<std::array<int64_t, 2>> counts_;
  double seconds_ = 0;
  int refusals_ = 0;
  Pose odometry_;
};

}  // namespace koalition
