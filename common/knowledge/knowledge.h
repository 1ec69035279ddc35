#pragma once

#include "common/concepts/profile.h"
#include "common/journal/journal.h"
#include "common/knowledge/tables.h"

namespace koalition {

// Keeps the tables in step with the journal's records.
class Knowledge : public Interpreter {
 public:
  // What a transaction did, for whatever keeps a copy in memory.
  struct Changes {
    bool any = false;
    bool teaching = false;        // A lesson or a model.
    bool access = false;          // A revocation or a token.
    std::set<RecordId> concepts;  // By root; some may be gone.
    std::set<RecordId> removed_sightings;
    std::set<RecordId> judged;
    std::vector<RecordId> added;  // Lessons, models and visits.
  };

  // `journal_store` tells what is retired. It differs from the tables' store only when a copy is being verified.
  Knowledge(Tables& tables, Store& journal_store, const Profile& profile);

  absl::Status Check(const Entry& entry) override;
  void Add(const Entry& entry) override;
  absl::Status AddBlob(const Entry& entry, const std::string& content) override;
  void Remove(const Entry& entry) override;

  // An agent's own judgement, which stands until a coordinator's comes.
  void AddProvisionalVerdict(const RecordId& sighting, const v1::VerdictBody& body);

  void NoteTokenChange() { changes_.any = changes_.access = true; }

  // Brings the concepts up to date with the calls above. Node does so before each commit.
  void Settle();
  Changes TakeChanges();

 private:
  void AddRetirement(const Entry& entry);
  // Returns whether it is a lesson, a model or a visit.
  bool IndexByKind(const Entry& entry, bool present);
  void AddSighting(const Entry& entry);
  void AddVerdict(const Entry& entry);
  void AddEdit(const Entry& entry);
  void RemoveSighting(const RecordId& id);
  void LinkJoined(const RecordId& sighting, const v1::VerdictBody& verdict);
  void Link(const RecordId& a, const RecordId& b);
  void UpdateQueues(const RecordId& id);

  Tables& tables_;
  const RangeSet retired_;
  const Profile& profile_;
  std::set<RecordId> unsettled_;
  Changes changes_;
};

}  // namespace koalition
