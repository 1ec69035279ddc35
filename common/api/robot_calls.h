#pragma once

#include <functional>

#include "absl/status/statusor.h"
#include "koalition/v1/api.pb.h"

namespace koalition {

// What coordinators and agents share of the calls of api.proto that ask about robots.

absl::StatusOr<v1::ListRobotsResponse> ListRobots(const v1::TeamStatus& team, const v1::ListRobotsRequest& request);
absl::StatusOr<v1::NodeStatus> GetRobot(const v1::TeamStatus& team, const v1::GetRobotRequest& request);

absl::Status NoSuchRobot(const std::string& name);

inline constexpr double kFreshFrameSeconds = 3;

// Calls `want`, which asks for frames and gives the latest fresh one, until there is one.
absl::StatusOr<v1::LiveFrame> AwaitFrame(const std::string& robot, const std::function<std::string()>& want);

}  // namespace koalition
