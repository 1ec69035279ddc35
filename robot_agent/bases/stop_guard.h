#pragma once

#include <sys/types.h>

#include <memory>
#include <string>
#include <utility>

#include "robot_agent/bases/serial_port.h"

namespace koalition {

// Serial robots keep their last speed for ever. This is a process of its own, which shares the port and sends the stop
// command when the agent dies, however it dies, or has said nothing for kSpeedHoldsSeconds while the robot moves.
class StopGuard {
 public:
  static absl::StatusOr<std::unique_ptr<StopGuard>> Start(const SerialPort& port, const std::string& stop_command);

  // Has it stop the robot once more, and waits for that.
  ~StopGuard();

  // Call before each speed is sent. Fails if the guard is gone, and the robot must then not move.
  absl::Status Renew(bool moving) const;

 private:
  StopGuard(Descriptor line, pid_t process) : line_(std::move(line)), process_(process) {}

  Descriptor line_;
  const pid_t process_;
};

}  // namespace koalition
