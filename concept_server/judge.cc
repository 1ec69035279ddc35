#include "concept_server/judge.h"

#include <algorithm>

namespace koalition {
namespace {

constexpr int kBatch = 8;       // Sightings with views.
constexpr size_t kWindow = 64;  // Of the queue, looked at in one step.

v1::RetirementBody Counting(const Transaction& transaction, const RecordId& root, size_t count) {
  v1::RetirementBody retirement;
  v1::RetirementBody::Tally& tally = *retirement.add_tallies();
  tally.set_sighting(root);
  tally.set_counter(transaction.journal.origin());
  tally.set_count(transaction.tables.Tally(root, tally.counter()) + count);
  return retirement;
}

// The concept that the verdict would add the sighting to, if it is exactly one.
std::optional<v1::ConceptRow> OnlyJoined(const Tables& tables, const v1::VerdictBody& verdict) {
  if (std::ranges::count(verdict.comparisons(), v1::COINCIDENT, &v1::VerdictBody::Comparison::kind) != 1)
    return std::nullopt;
  return tables.Concept(tables.RootOf(verdict.comparisons(0).sighting()));
}

bool WasLearnedBefore(const Tables& tables, const RecordId& id, const v1::SightingRow& row) {
  return !row.key().empty() &&
         std::ranges::any_of(tables.SightingsByKey(row.robot(), row.key()),
                             [&](const RecordId& other) { return other != id && !tables.RootOf(other).empty(); });
}

}  // namespace

absl::Status Retire(Transaction& transaction, const std::set<RecordId>& ids, v1::RetirementBody retirement) {
  constexpr size_t kPerRecord = 2000;
  std::set<RecordId> all = ids;
  for (const RecordId& id : ids) {
    for (RecordId& verdict : transaction.tables.VerdictIds(id)) all.insert(std::move(verdict));
  }
  while (!all.empty()) {
    std::set<RecordId> part;
    while (!all.empty() && part.size() < kPerRecord) part.insert(all.extract(all.begin()));
    AddRanges(part, retirement);
    RETURN_IF_ERROR(transaction.journal.Write(v1::Record::RETIREMENT, retirement).status());
    retirement.clear_ranges();
    retirement.clear_tallies();
  }
  transaction.knowledge.Settle();
  return absl::OkStatus();
}

absl::Status SweepLitter(Transaction& transaction, bool forgotten) {
  const std::vector<RecordId> litter = transaction.tables.Waiting(Queue::kLitter);
  v1::RetirementBody retirement;
  retirement.set_forgotten(forgotten);
  return Retire(transaction, {litter.begin(), litter.end()}, retirement);
}

absl::Status Judge::TrimRepeats(Transaction& transaction, const RecordId& root) const {
  const v1::ConceptRow row = transaction.tables.Concept(root).value_or(v1::ConceptRow());
  if (row.repeats_size() <= budget_.repeats + budget_.repeats / 2) return absl::OkStatus();
  std::set<RecordId> oldest(row.repeats().begin(), row.repeats().end() - budget_.repeats);
  return Retire(transaction, oldest, Counting(transaction, root, oldest.size()));
}

absl::StatusOr<bool> Judge::Decide(Transaction& transaction, const RecordId& id, const Finding& finding) const {
  Tables& tables = transaction.tables;
  const std::optional<v1::SightingRow> row = tables.Sighting(id);
  // While it was being compared, it may have been settled, or another server may have taken the lead.
  if (!row || !tables.IsWaiting(Queue::kUnjudged, id) || !transaction.store.Leads()) return false;
  if (const std::optional<v1::SightingRow> repeat = tables.Sighting(row->body().replaces())) {
    const bool asked = tables.Verdict(row->body().replaces()).value_or(StoredVerdict()).body.wants_views();
    if (asked && repeat->robot() == row->robot()) RETURN_IF_ERROR(Retire(transaction, {row->body().replaces()}));
  }

  // A sighting with views is retired now or never: later ones may depend on it to be fused.
  std::optional<v1::RetirementBody> retirement;
  const std::optional<v1::ConceptRow> joined = OnlyJoined(tables, finding.verdict);
  if (finding.ignored) {
    retirement.emplace().set_forgotten(true);
  } else if (WasLearnedBefore(tables, id, *row)) {
    retirement.emplace();
  } else if (joined && joined->sightings_size() >= budget_.sightings) {
    retirement = Counting(transaction, joined->sightings(0), 1);
  }
  if (retirement) {
    RETURN_IF_ERROR(Retire(transaction, {id}, *retirement));
    return false;
  }
  RETURN_IF_ERROR(transaction.journal.Write(v1::Record::VERDICT, finding.verdict, id).status());
  transaction.knowledge.Settle();
  RETURN_IF_ERROR(TrimRepeats(transaction, tables.RootOf(id)));
  return true;
}

std::vector<RecordId> Judge::NextWaiting(const Tables& tables, bool& more) {
  std::vector<RecordId> ids = tables.Waiting(Queue::kUnjudged, kWindow, next_);
  more = ids.size() == kWindow;
  if (!more && !next_.empty()) {
    for (const RecordId& id : tables.Waiting(Queue::kUnjudged, kWindow - ids.size())) {
      if (id < next_) ids.push_back(id);
    }
  }
  next_ = ids.size() == kWindow ? ids.back() + '\0' : "";  // Past them, in case none can be judged yet.
  return ids;
}

absl::StatusOr<bool> Judge::Step() {
  bool more = false;
  RecordId latest;
  std::vector<RecordId> judged;
  std::vector<RecordId> with_views;
  // Repeats need no comparing, so they share one transaction.
  const absl::Status status = node_.Transact([&](Transaction& transaction) {
    if (!transaction.store.Leads()) return absl::OkStatus();
    RETURN_IF_ERROR(SweepLitter(transaction, false));
    for (const RecordId& id : NextWaiting(transaction.tables, more)) {
      const std::optional<v1::SightingRow> row = transaction.tables.Sighting(id);
      if (!row || transaction.sync.MayHaveVerdictComing(id, node_.clock().Seconds())) continue;
      if (row->body().repeats().empty()) {
        if (with_views.size() < kBatch) with_views.push_back(id);
      } else if (const std::optional<Finding> finding = JudgeRepeat(transaction, row->body().repeats(0))) {
        ASSIGN_OR_RETURN(const bool written, Decide(transaction, id, *finding));
        if (written) judged.push_back(id);
        latest = id;
      }
    }
    ASSIGN_OR_RETURN(const bool compacting, compactor_.Step(transaction));
    more |= compacting;
    return absl::OkStatus();
  });
  if (!status.ok()) return compactor_.Abandon(), status;
  if (on_verdict_) std::ranges::for_each(judged, on_verdict_);

  for (const RecordId& id : with_views) {
    ASSIGN_OR_RETURN(const std::optional<Finding> finding, JudgeStored(node_, id));
    if (!finding) continue;
    bool written = false;
    RETURN_IF_ERROR(node_.Transact([&](Transaction& transaction) {
      ASSIGN_OR_RETURN(written, Decide(transaction, id, *finding));
      return absl::OkStatus();
    }));
    if (written && on_verdict_) on_verdict_(id);
    latest = id;
  }
  if (!latest.empty()) next_ = Store::End(OriginOf(latest));
  return more || !latest.empty();
}

}  // namespace koalition
