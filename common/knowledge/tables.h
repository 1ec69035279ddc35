#pragma once

#include <set>

#include "common/journal/record.h"
#include "koalition/v1/tables.pb.h"

namespace koalition {

// The ids that people see: a letter, then ten characters from a hash of the sighting's record id. A concept has the
// same ten as its first sighting.
std::string ShortId(const RecordId& id);
inline std::string SightingId(const RecordId& id) { return "s" + ShortId(id); }
inline std::string ConceptId(const RecordId& root) { return "c" + ShortId(root); }

// A verdict or an edit.
template <typename Body>
struct Decision {
  RecordId id;       // Empty for a provisional verdict.
  std::string rank;  // Later decisions sort later.
  int64_t wall_millis = 0;
  Body body;
};
using StoredVerdict = Decision<v1::VerdictBody>;
using StoredEdit = Decision<v1::EditBody>;

inline bool IsConfusion(v1::VerdictKind kind) {
  return kind == v1::CONFUSED_BY_SHAPE || kind == v1::CONFUSED_BY_TEXTURE;
}

// Sets of record ids, most of which wait for something.
enum class Queue : char {
  kUnjudged = 'u',     // Sightings that are whole and have no verdict from a coordinator.
  kUnfused = 'p',      // Those of them that have no provisional verdict either.
  kViewsWanted = 'w',  // Repeats whose views the coordinator has asked for, if this node kept them.
  kConfused = 'c',     // Sightings whose verdict has a confusion, open or not.
  kBeside = 'b',       // Sightings that another names as seen beside it.
  kLitter = 'x',       // Records that have lost their meaning, for the coordinator to retire.
};

// The tables that a node derives from its journal, as typed rows in the same store. Use it inside a transaction.
class Tables {
 public:
  // Raise this when a row's meaning or layout changes, or when a kind of record is added. They are then remade.
  static constexpr int kVersion = 4;

  explicit Tables(Store& store) : store_(store) {}
  void Clear();

  std::optional<v1::SightingRow> Sighting(const RecordId& id) const;
  void PutSighting(const RecordId& id, const v1::SightingRow& row);
  void DeleteSighting(const RecordId& id);
  std::vector<RecordId> SightingsByShortId(const std::string& prefix, size_t limit) const;
  // In order of id, starting after the one whose ShortId is `after`.
  std::vector<RecordId> Sightings(const std::string& after, size_t limit) const;

  // Those that one robot made from the same frames of the same recording.
  std::vector<RecordId> SightingsByKey(const std::string& robot, const std::string& key) const;

  // The one that stands: the highest from a coordinator, or else the provisional one.
  std::optional<StoredVerdict> Verdict(const RecordId& sighting) const;
  std::vector<RecordId> VerdictIds(const RecordId& sighting) const;
  void PutVerdict(const RecordId& sighting, const StoredVerdict& verdict);
  void DeleteVerdict(const RecordId& sighting, const std::string& rank);
  void PutProvisionalVerdict(const RecordId& sighting, const v1::VerdictBody& body);

  std::optional<StoredEdit> Edit(const RecordId& id) const;
  void PutEdit(const StoredEdit& edit);
  void DeleteEdit(const RecordId& id);

  // The edits that mention any of the sightings, oldest first.
  std::vector<StoredEdit> EditsOf(const google::protobuf::RepeatedPtrField<RecordId>& sightings) const;

  // Links join whatever may affect each other's concept: sightings, repeats and edits.
  std::vector<RecordId> Links(const RecordId& id) const;
  void Link(const RecordId& a, const RecordId& b);
  void Unlink(const RecordId& id);

  std::optional<v1::ConceptRow> Concept(const RecordId& root) const;
  void PutConcept(const v1::ConceptRow& row);
  void DeleteConcept(const RecordId& root);

  // In order of id, starting after the concept whose ShortId is `after`.
  std::vector<v1::ConceptRow> Concepts(const std::string& after = "", size_t limit = Store::kAll) const;

  std::vector<v1::ConceptRow> ConceptsNamed(const std::string& name) const;
  // Equal on two nodes if, and only if, they have the same concepts.
  std::string Digest() const;

  // The root of the concept that holds the sighting, or empty.
  RecordId RootOf(const RecordId& sighting) const;

  // Of one counter, or else of all.
  uint64_t Tally(const RecordId& sighting, const std::string& counter = "") const;
  void RaiseTally(const RecordId& sighting, const std::string& counter, uint64_t count);

  // As view_codec.h packs them.
  std::string Features(const RecordId& sighting) const;
  std::string Summary(const RecordId& sighting) const;
  bool FeaturesAreIntact(const RecordId& sighting) const;
  void PutFeatures(const RecordId& sighting, const std::string& features, const std::string& summary);

  // The lesson, model, visit or retirement records.
  std::vector<RecordId> OfKind(v1::Record::Kind kind) const;
  void SetOfKind(v1::Record::Kind kind, const RecordId& id, bool present);

  std::vector<RecordId> Waiting(Queue queue, size_t limit = Store::kAll, const RecordId& from = "") const;
  bool IsWaiting(Queue queue, const RecordId& id) const;
  void SetWaiting(Queue queue, const RecordId& id, bool waiting);

  // The views of this robot's own repeat, until its verdict. Not derived, so Clear leaves them.
  std::optional<std::string> KeptViews(const RecordId& repeat) const;
  void KeepViews(const RecordId& repeat, const std::string& blob);
  void DropKeptViews(const RecordId& repeat);

 private:
  Store& store_;
};

}  // namespace koalition
