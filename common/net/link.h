#pragma once

#include <functional>
#include <optional>

#include "common/knowledge/node.h"

namespace koalition {

// Either end of a Sync call.
struct Stream {
  std::function<bool(v1::SyncMessage*)> read;
  std::function<bool(const v1::SyncMessage&)> write;
  std::function<void()> cancel;  // Makes the other two return false.
};

// Runs a sync session until the stream ends (OK) or the session fails. It blocks on this neighbour alone, and never
// while it holds the node.
absl::Status RunLink(Node& node, std::optional<Identity> neighbour, const Stream& stream);

}  // namespace koalition
