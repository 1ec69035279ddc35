#include "common/knowledge/knowledge.h"

#include "common/journal/keys.h"
#include "common/knowledge/regroup.h"
#include "common/knowledge/validation.h"
#include "common/knowledge/view_codec.h"

namespace koalition {
namespace {

template <typename Body>
Decision<Body> ToDecision(const Entry& entry) {
  return {entry.id, entry.Rank(), entry.record.wall_millis(), Parsed<Body>(entry.record.body())};
}

}  // namespace

Knowledge::Knowledge(Tables& tables, Store& journal_store, const Profile& profile)
    : tables_(tables), retired_(journal_store, keys::kRetired), profile_(profile) {}

absl::Status Knowledge::Check(const Entry& entry) { return CheckBody(entry, profile_); }

void Knowledge::Add(const Entry& entry) {
  changes_.any = true;
  if (IndexByKind(entry, true)) changes_.added.push_back(entry.id);
  if (entry.record.kind() == v1::Record::SIGHTING) AddSighting(entry);
  if (entry.record.kind() == v1::Record::VERDICT) AddVerdict(entry);
  if (entry.record.kind() == v1::Record::EDIT) AddEdit(entry);
  if (entry.record.kind() == v1::Record::RETIREMENT) AddRetirement(entry);
  changes_.access |= entry.record.kind() == v1::Record::REVOCATION;
}

void Knowledge::AddRetirement(const Entry& entry) {
  tables_.SetOfKind(v1::Record::RETIREMENT, entry.id, true);
  for (const auto& tally : TalliesOf(entry.id, Parsed<v1::RetirementBody>(entry.record.body()))) {
    if (!retired_.Contains(tally.sighting())) tables_.RaiseTally(tally.sighting(), tally.counter(), tally.count());
  }
}

bool Knowledge::IndexByKind(const Entry& entry, bool present) {
  const v1::Record::Kind kind = entry.record.kind();
  const bool teaching = kind == v1::Record::LESSON || kind == v1::Record::MODEL;
  if (!teaching && kind != v1::Record::VISIT) return false;
  tables_.SetOfKind(kind, entry.id, present);
  changes_.teaching |= teaching;
  return true;
}

void Knowledge::Link(const RecordId& a, const RecordId& b) {
  if (!retired_.Contains(a) && !retired_.Contains(b)) tables_.Link(a, b);
}

void Knowledge::LinkJoined(const RecordId& sighting, const v1::VerdictBody& verdict) {
  for (const auto& comparison : verdict.comparisons()) {
    if (comparison.kind() == v1::COINCIDENT) Link(sighting, comparison.sighting());
  }
  unsettled_.insert(sighting);
  if (tables_.Sighting(sighting)) changes_.judged.insert(sighting);
}

void Knowledge::AddSighting(const Entry& entry) {
  v1::SightingRow row;
  row.set_robot(entry.origin.name());
  row.set_key(entry.record.key());
  row.set_wall_millis(entry.record.wall_millis());
  *row.mutable_body() = Parsed<v1::SightingBody>(entry.record.body());
  if (row.body().repeats().empty()) {
    row.set_blob(entry.record.blobs(0).hash());
  } else {
    Link(entry.id, row.body().repeats(0));
  }
  for (const RecordId& other : row.body().beside())
    tables_.SetWaiting(Queue::kBeside, other, !retired_.Contains(other));
  tables_.PutSighting(entry.id, row);
  unsettled_.insert(entry.id);
  if (tables_.Verdict(entry.id)) changes_.judged.insert(entry.id);
}

void Knowledge::AddVerdict(const Entry& entry) {
  const RecordId& sighting = entry.record.key();
  const auto verdict = ToDecision<v1::VerdictBody>(entry);
  tables_.PutVerdict(sighting, verdict);
  LinkJoined(sighting, verdict.body);
}

void Knowledge::AddEdit(const Entry& entry) {
  const auto edit = ToDecision<v1::EditBody>(entry);
  tables_.PutEdit(edit);
  for (const v1::EditBody::Group& group : edit.body.groups()) {
    for (const RecordId& sighting : group.sightings()) Link(entry.id, sighting);
  }
  unsettled_.insert(entry.id);
}

void Knowledge::AddProvisionalVerdict(const RecordId& sighting, const v1::VerdictBody& body) {
  if (!tables_.Sighting(sighting) || tables_.Verdict(sighting)) return;
  changes_.any = true;
  tables_.PutProvisionalVerdict(sighting, body);
  LinkJoined(sighting, body);
}

absl::Status Knowledge::AddBlob(const Entry& entry, const std::string& content) {
  changes_.any = true;
  IndexByKind(entry, true);
  std::optional<v1::SightingRow> row = tables_.Sighting(entry.id);
  if (!row) return absl::OkStatus();
  const absl::StatusOr<Views> views = DecodeViews(content);
  if (views.ok()) tables_.PutFeatures(entry.id, PackFeatures(*views), PackSummary(*views));
  row->set_views(views.ok() ? views->size() : 0);
  row->set_damaged(!views.ok());
  tables_.PutSighting(entry.id, *row);
  unsettled_.insert(entry.id);
  return views.status();
}

void Knowledge::Remove(const Entry& entry) {
  changes_.any = true;
  for (const RecordId& other : tables_.Links(entry.id)) unsettled_.insert(other);
  tables_.Unlink(entry.id);
  IndexByKind(entry, false);
  tables_.SetWaiting(Queue::kLitter, entry.id, false);
  if (entry.record.kind() == v1::Record::SIGHTING) RemoveSighting(entry.id);
  if (entry.record.kind() == v1::Record::RETIREMENT) tables_.SetOfKind(v1::Record::RETIREMENT, entry.id, false);
  if (entry.record.kind() == v1::Record::EDIT) tables_.DeleteEdit(entry.id);
  if (entry.record.kind() == v1::Record::VERDICT) {
    tables_.DeleteVerdict(entry.record.key(), entry.Rank());
    unsettled_.insert(entry.record.key());
  }
}

void Knowledge::RemoveSighting(const RecordId& id) {
  if (tables_.Concept(id)) changes_.concepts.insert(id);
  tables_.DeleteConcept(id);
  changes_.removed_sightings.insert(id);
  tables_.DeleteSighting(id);
  tables_.DropKeptViews(id);
  unsettled_.insert(id);
}

void Knowledge::UpdateQueues(const RecordId& id) {
  if (tables_.Edit(id)) return tables_.SetWaiting(Queue::kLitter, id, tables_.Links(id).empty());
  const std::optional<v1::SightingRow> row = tables_.Sighting(id);
  const std::optional<StoredVerdict> verdict = tables_.Verdict(id);
  const bool judged = verdict && !verdict->id.empty();
  const bool repeat = row && row->body().repeats_size() > 0;
  const bool whole = repeat || (row && row->views() > 0);
  tables_.SetWaiting(Queue::kUnjudged, id, whole && !judged);
  tables_.SetWaiting(Queue::kUnfused, id, whole && !verdict);
  tables_.SetWaiting(
      Queue::kConfused, id,
      row && verdict &&
          std::ranges::any_of(verdict->body.comparisons(), IsConfusion, &v1::VerdictBody::Comparison::kind));
  if (retired_.Contains(id)) {
    for (const RecordId& orphan : tables_.VerdictIds(id)) tables_.SetWaiting(Queue::kLitter, orphan, true);
  }
  if (row && row->damaged()) tables_.SetWaiting(Queue::kLitter, id, true);
  if (!repeat || !judged) return;
  if (verdict->body.wants_views())
    return tables_.SetWaiting(Queue::kViewsWanted, id, tables_.KeptViews(id).has_value());
  tables_.DropKeptViews(id);
  tables_.SetWaiting(Queue::kLitter, id, retired_.Contains(row->body().repeats(0)));
}

void Knowledge::Settle() {
  if (unsettled_.empty()) return;
  const std::set<RecordId> ids = std::exchange(unsettled_, {});
  for (const RecordId& id : ids) UpdateQueues(id);
  Regroup(tables_, ids, changes_.concepts);
}

Knowledge::Changes Knowledge::TakeChanges() {
  unsettled_.clear();
  return std::exchange(changes_, {});
}

}  // namespace koalition
