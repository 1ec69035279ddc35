#pragma once

#include <memory>
#include <optional>
#include <string>

#include "robot_agent/bases/open_base.h"
#include "robot_agent/frame_source.h"
#include "simulator/world.h"

namespace koalition {

// A robot that is alone in its own copy of a world, in real time: `agent --base sim:WORLD`.
struct LiveRobot {
  BaseOpener open_base;
  std::unique_ptr<FrameSource> camera;
  Pose start;
};

// `world` is a seed or a ROS map. With no `start`, the robot's name chooses one.
absl::StatusOr<LiveRobot> OpenLiveRobot(const std::string& world, const std::string& name, std::optional<Pose> start);

}  // namespace koalition
