#pragma once

#include <memory>
#include <string>

#include "common/knowledge/node.h"
#include "robot_agent/driving/go_to.h"

namespace koalition {

// The drive to a landmark, a concept or a place of that name, tried in that order. `frame` is the robot's own.
absl::StatusOr<std::unique_ptr<Behaviour>> PlanGoTo(Node& node, const std::string& target, const std::string& frame,
                                                    const Fixes& fixes);

}  // namespace koalition
