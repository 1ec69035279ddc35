#pragma once

#include "common/knowledge/node.h"

// The steps of judging that the coordinator and, provisionally, the agents share.

namespace koalition {

struct Finding {
  v1::VerdictBody verdict;
  std::vector<RecordId> repeats;  // If not empty, these sightings already hold every view.
  bool ignored = false;           // It shows an object that the operator has chosen to ignore.
};

// Compares a sighting's views with what the node knows. `blob` gives its ViewsBlob, if the pictures are needed. This is
// the slow step, so it runs outside any transaction.
absl::StatusOr<Finding> JudgeViews(Node& node, const Views& views, const v1::SightingBody& body,
                                   const std::function<std::string()>& blob);

// A repeat has no views to compare. It stands or falls with the sighting that it names; nothing if that is not judged.
std::optional<Finding> JudgeRepeat(const Transaction& transaction, const RecordId& target);

// Either, for a stored sighting or repeat. Nothing if it cannot be judged yet, or is gone.
absl::StatusOr<std::optional<Finding>> JudgeStored(Node& node, const RecordId& id);

// The queue's sightings, in the order in which their origins wrote them.
absl::StatusOr<std::vector<RecordId>> WaitingSightings(Node& node, Queue queue);

v1::VerdictBody RepeatVerdict();
v1::SightingBody NewSightingBody(const Profile& profile);

}  // namespace koalition
