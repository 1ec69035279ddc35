#pragma once

#include <memory>
#include <vector>

#include "common/base/files.h"
#include "robot_agent/driving/behaviour.h"

namespace koalition {

// Reads a route: an x and a y on each line, in metres.
absl::StatusOr<std::vector<Point>> ReadWaypoints(const Path& path);

// Visits each in turn, once. One that cannot be reached is logged and left out.
std::unique_ptr<Behaviour> FollowWaypoints(std::vector<Point> waypoints);

}  // namespace koalition
