#pragma once

#include "common/knowledge/node.h"

namespace koalition {

// --start-pose is true of a robot that someone has put there. It is false of one whose agent was started again by
// itself after a crash, wherever it had got to. So each run leaves a mark, which a clean exit or a reboot lifts.

bool IsAtStart(Node& node);
absl::Status MarkStart(Node& node);
absl::Status LiftStartMark(Node& node);

}  // namespace koalition
