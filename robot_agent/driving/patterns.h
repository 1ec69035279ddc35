#pragma once

#include <memory>

#include "robot_agent/driving/behaviour.h"

namespace koalition {

enum class Pattern { kCircles, kRectangles, kRandom };

std::optional<Pattern> FindPattern(const std::string& name);

// Three circles or rectangles of growing size, or straight lines. After a bump the robot stops, backs up, turns a right
// angle away from it (any angle, in the random pattern) and goes on with what is left. It needs no map.
std::unique_ptr<Behaviour> MakePattern(Pattern pattern, bool for_ever);

}  // namespace koalition
