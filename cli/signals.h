#pragma once

namespace koalition {

// For commands that run until told to stop. From now on SIGTERM and SIGINT set StopRequested, and a second one kills.
// A closed standard output no longer does. With `hangup`, the loss of the terminal counts as such a signal.
void CatchStopSignals(bool hangup = false);
bool StopRequested();

}  // namespace koalition
