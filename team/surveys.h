#pragma once

#include <string>

#include "team/simulation.h"

namespace koalition {

// Puts a simulation's first robot down somewhere in a room of that kind, and has it survey, as a lesson of that kind
// if `teach`. Returns what the robot says of it.
absl::StatusOr<std::string> SurveyRoom(Simulation& simulation, RoomKind kind, bool teach, SeededRandom& random);

}  // namespace koalition
