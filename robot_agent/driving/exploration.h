#pragma once

#include <memory>
#include <string>

#include "robot_agent/driving/behaviour.h"

namespace koalition {

// `how` is circles, rectangles, random, team or waypoints:FILE.
absl::StatusOr<std::unique_ptr<Behaviour>> MakeExploration(const std::string& how);

}  // namespace koalition
