#include "robot_agent/driving/control_loop.h"

#include "common/base/log.h"

namespace koalition {

void ControlLoop::Step() {
  constexpr int kFailuresToReopen = 20;
  const absl::StatusOr<BaseReading> reading = base_.ok() ? (*base_)->Read() : base_.status();
  const Velocity velocity = pilot_.Step(reading);

  absl::Status status = base_.ok() ? (*base_)->Drive(velocity) : base_.status();
  pilot_.Confirm(velocity, status);
  status.Update(reading.status());
  failures_ = status.ok() ? 0 : failures_ + 1;
  if (failures_ < kFailuresToReopen || !reopen_) return;
  Log(LogLevel::kWarning, absl::StrCat("lost the base; reopening it: ", status.message()));
  failures_ = 0;
  base_ = status;  // Closes the port first.
  base_ = reopen_();
  pilot_.RestartOdometry();
}

void ControlLoop::Halt() {
  if (base_.ok()) (*base_)->Drive({}).IgnoreError();  // If it fails, the speed runs out.
}

}  // namespace koalition
