#pragma once

#include "cli/target.h"

namespace koalition {

// `list` and the command that deletes, which places and landmarks share.
void AddLessonCommands(Command& group, v1::ModelKind kind);

}  // namespace koalition
