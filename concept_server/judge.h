#pragma once

#include <functional>

#include "common/knowledge/judging.h"
#include "concept_server/compactor.h"

namespace koalition {

// What one concept may keep. Past it, sightings are retired and only counted.
struct Budget {
  int sightings = 32;  // With views.
  int repeats = 32;    // Up to half as many again wait, so that they are retired in batches.
  uint64_t records_between_compactions = 4096;
};

// The coordinator's main job: gives each sighting its verdict, and retires what is past its budget or has lost its
// meaning. It has no thread; call it from one.
class Judge {
 public:
  // `on_verdict` is called after each verdict is durable.
  Judge(Node& node, Budget budget, std::function<void(const RecordId& sighting)> on_verdict = nullptr)
      : node_(node), budget_(budget), on_verdict_(std::move(on_verdict)) {}

  // Call when the journal has changed, and every second. Does one batch of work, if this server leads, and returns
  // whether there may be more.
  absl::StatusOr<bool> Step();

 private:
  std::vector<RecordId> NextWaiting(const Tables& tables, bool& more);
  // Returns whether it wrote a verdict.
  absl::StatusOr<bool> Decide(Transaction& transaction, const RecordId& id, const Finding& finding) const;
  absl::Status TrimRepeats(Transaction& transaction, const RecordId& root) const;

  Node& node_;
  const Budget budget_;
  const std::function<void(const RecordId&)> on_verdict_;
  Compactor compactor_{budget_.records_between_compactions};
  RecordId next_;  // Batches go round the queue, so that one robot's backlog does not hold up the others.
};

// Retires records, and the verdicts of those that are sightings.
absl::Status Retire(Transaction& transaction, const std::set<RecordId>& ids, v1::RetirementBody retirement = {});

// Retires the verdicts and edits whose sightings are gone, and sightings that are damaged.
absl::Status SweepLitter(Transaction& transaction, bool forgotten);

}  // namespace koalition
