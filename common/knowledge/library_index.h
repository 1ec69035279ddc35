#pragma once

#include <list>
#include <map>
#include <mutex>

#include "common/concepts/library.h"
#include "common/knowledge/tables.h"

namespace koalition {

// The part of the tables that stays in memory: every concept's signatures, and the views that were used last.
// Thread-safe.
class LibraryIndex {
 public:
  using Update = std::map<RecordId, std::shared_ptr<const Concept>>;  // By root; null for a concept that is gone.

  // `read_features` fetches Tables::Features, in a transaction of its own.
  explicit LibraryIndex(std::function<std::string(const RecordId&)> read_features);

  // Reads the concepts from the tables. Apply the result once the transaction has committed.
  Update Prepare(const Tables& tables, const std::set<RecordId>& roots) const;
  void Apply(const Update& update, const std::set<RecordId>& removed_sightings);

  // Those of the tables, and those here.
  std::set<RecordId> AllRoots(const Tables& tables) const;

  // Valid for as long as this index is.
  std::shared_ptr<const Library> library();

 private:
  struct Cached {
    RecordId id;
    std::shared_ptr<const Views> views;
    size_t bytes;
  };

  std::shared_ptr<const Views> Load(const RecordId& id);
  void Evict(const RecordId& id);

  const std::function<std::string(const RecordId&)> read_features_;
  mutable std::mutex mutex_;
  Update concepts_;
  std::shared_ptr<const Library> library_;  // Null when out of date.
  std::list<Cached> recent_;                // Most recent first.
  std::map<RecordId, std::list<Cached>::iterator> cached_;
  size_t cached_bytes_ = 0;
};

}  // namespace koalition
