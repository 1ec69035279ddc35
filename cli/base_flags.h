#pragma once

#include <memory>
#include <optional>
#include <string>

#include "cli/command.h"
#include "robot_agent/driving/pilot.h"
#include "simulator/live_robot.h"

namespace koalition {

// The options that say which base a robot has.
class BaseFlags {
 public:
  void AddTo(Command& command, Command::Need need);

  // Only a simulated one comes with a camera and a start pose.
  absl::StatusOr<LiveRobot> Open(std::shared_ptr<const Credentials> credentials, const std::string& robot = "",
                                 std::optional<Pose> start = std::nullopt) const;

  bool given() const { return !base_.empty(); }
  bool simulated() const { return base_.starts_with("sim:"); }

 private:
  std::string base_;
  BaseOptions options_;
};

// The options that say how an agent drives.
class DrivingFlags {
 public:
  void AddTo(Command& command);

  // `start.frame` is empty if there is no --start-pose.
  absl::StatusOr<PilotOptions> ToOptions(bool has_server) const;

  bool explores() const { return !explore_.empty(); }
  bool follows_waypoints() const { return explore_.starts_with("waypoints:"); }
  const std::string& frame() const { return frame_; }

 private:
  absl::StatusOr<std::optional<Camera>> ToCamera() const;

  const Command* command_ = nullptr;
  std::string explore_;
  std::string start_pose_;
  std::string frame_ = "floor";
  std::string calibration_;
  double field_of_view_ = 0;
  double height_ = 0;
  double tilt_ = 0;
  double contact_seconds_ = 60;
  Limits limits_;
};

}  // namespace koalition
