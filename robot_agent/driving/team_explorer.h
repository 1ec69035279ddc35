#pragma once

#include <memory>

#include "robot_agent/driving/behaviour.h"

namespace koalition {

// Goes to floor that no robot's camera has covered, away from where teammates are going, until none is left.
std::unique_ptr<Behaviour> MakeTeamExplorer();

}  // namespace koalition
