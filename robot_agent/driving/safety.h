#pragma once

#include <string>

#include "robot_agent/bases/base.h"
#include "robot_agent/driving/behaviour.h"

namespace koalition {

// With no frame for this long, the robot is blind.
inline constexpr double kStaleFrameSeconds = 0.5;

// Every reason for which a robot may not move at all.
class Holds {
 public:
  void NoteFrame(double seconds) { frame_seconds_ = seconds; }

  // Why it may not move at this moment; empty if it may.
  std::string Check(const absl::StatusOr<BaseReading>& reading, bool stopped, double seconds);

 private:
  double frame_seconds_ = -1e9;
  double low_battery_seconds_ = -1e9;
};

struct Allowed {
  Velocity velocity;
  Bump bump = Bump::kNone;
};

// Keeps a velocity within the limits, slows it near obstacles, and stops it at one. Turning on the spot and moving away
// stay allowed.
Allowed Restrain(Velocity wanted, const BaseReading& reading, const Limits& limits);

}  // namespace koalition
