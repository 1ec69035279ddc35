#pragma once

namespace koalition {

// For commands that run until told to stop. From now on SIGTERM and SIGINT set StopRequested, and a second one kills.
// A closed standard output no longer does. With `to_the_end`, as for a command that must stop a robot first, no second
// one does either, and the loss of the terminal counts as one.
void CatchStopSignals(bool to_the_end = false);
bool StopRequested();

}  // namespace koalition
