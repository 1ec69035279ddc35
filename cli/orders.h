#pragma once

#include <string>

#include "cli/target.h"

namespace koalition {

// Gives a robot an order, and prints its progress until it ends. An interrupt cancels it.
absl::Status FollowOrder(const Command& command, Target& target, const std::string& robot, const v1::Order& order);

}  // namespace koalition
