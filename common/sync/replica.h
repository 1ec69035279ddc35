#pragma once

#include <functional>
#include <map>
#include <set>

#include "common/journal/journal.h"
#include "koalition/v1/sync.pb.h"

namespace koalition {

inline constexpr uint32_t kProtocolVersion = 1;
inline constexpr size_t kMaxOfferIds = 64;
inline constexpr size_t kMaxOfferBytes = 192 << 10;
inline constexpr size_t kPieceBytes = 16 << 10;
inline constexpr double kBacklogSeconds = 120;  // No sighting waits longer than this for its verdict to turn up.

// Lets a node's links agree on who fetches what. A claim that its link does not renew lapses, and no link waits for one
// for ever, so that a stuck neighbour delays no other.
class Claims {
 public:
  static constexpr double kSeconds = 1.5;

  // Whether no other link has a live claim on `item`.
  bool IsFree(const std::string& item, uint64_t link, double now) const;
  void Take(const std::string& item, uint64_t link, double now) { claims_[item] = {link, now}; }
  void ReleaseAll(uint64_t link);

 private:
  struct Claim {
    uint64_t link;
    double since;
  };
  std::map<std::string, Claim> claims_;
};

// What a node's links share. Use it only inside `transact`.
struct SyncState {
  // How one link is doing.
  struct Link {
    v1::SyncMessage::Hello neighbour;
    double heard_seconds = 0;
    uint64_t acknowledged = 0;  // The neighbour durably has this journal up to here.
    bool caught_up = false;     // This node has the neighbour's records, as of its last offer, and has tried its blobs.
  };
  // Records that came from a neighbour which has more to offer. Their verdicts may be among the rest.
  struct Backlog {
    std::map<RecordId, double> deadlines;  // However busy the neighbour stays.
    double until_seconds = 0;              // If the neighbour goes quiet.
  };

  // Whether a coordinator should wait before it judges the sighting.
  bool MayHaveVerdictComing(const RecordId& id, double now) const;

  uint64_t next_link = 1;
  std::map<uint64_t, Link> links;
  std::map<std::string, Backlog> backlogs;  // By the neighbour's journal id.
  // While another server that shares the store is taking in a backlog, any sighting's verdict may be in it.
  double elsewhere_since_seconds = 0;
  double elsewhere_until_seconds = 0;
  Claims record_claims;
  Claims blob_claims;
  std::map<std::string, std::string> partial_blobs;  // By hash. They outlive a link, so that a transfer resumes.
  uint32_t skipped = 0;                              // Records and blobs that failed validation.
};

// One node, as its links see it.
class Replica {
 public:
  virtual ~Replica() = default;

  // Runs `work` in a transaction, with no other running. Changes to the SyncState stay even if it fails.
  virtual absl::Status Transact(const std::function<absl::Status(Journal&, SyncState&)>& work) = 0;

  // The same for work that writes nothing to the journal.
  virtual absl::Status Look(const std::function<absl::Status(Journal&, SyncState&)>& work) = 0;

  // The same for work that needs no store, which may be out of reach.
  virtual void ChangeState(const std::function<void(SyncState&)>& work) = 0;

  virtual const Clock& clock() const = 0;
  virtual const std::string& profile_name() const = 0;
};

}  // namespace koalition
