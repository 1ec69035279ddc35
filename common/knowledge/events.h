#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/journal/record.h"
#include "common/journal/store.h"

namespace koalition {

// The latest changes to what a node knows, in the order of their commits. A row names its subject and says nothing of
// it, so forgetting need not touch them. Use it inside a transaction.
class Events {
 public:
  enum class Kind : char {
    kJudged = 's',   // A sighting.
    kConcept = 'c',  // Its root.
    kRecord = 'r',   // A model, a lesson or a visit.
  };
  struct Event {
    std::string cursor;
    Kind kind;
    int64_t wall_millis;
    RecordId subject;
  };

  explicit Events(Store& store, uint64_t kept = 100'000) : store_(store), kept_(kept) {}

  void Add(Kind kind, const RecordId& subject, int64_t wall_millis);

  // The cursor after the latest event.
  std::string Head() const;

  // Fails with OUT_OF_RANGE if events after the cursor have been dropped, or if it is from another history.
  absl::StatusOr<std::vector<Event>> After(const std::string& cursor, size_t limit) const;

 private:
  std::string Cursor(uint64_t number, const std::string& row) const;

  Store& store_;
  const uint64_t kept_;
};

}  // namespace koalition
