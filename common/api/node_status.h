#pragma once

#include "common/base/files.h"
#include "common/knowledge/node.h"
#include "koalition/v1/api.pb.h"

namespace koalition {

// What any node can say of itself. `data_folder` is empty for a node in memory.
v1::NodeStatus OwnStatus(Node& node, const Path& data_folder);

// `own`, then `reported`, then the nodes that this one knows of only by a link or from its journal.
absl::StatusOr<v1::TeamStatus> TeamStatus(Node& node, const v1::NodeStatus& own, std::vector<v1::NodeStatus> reported);

}  // namespace koalition
