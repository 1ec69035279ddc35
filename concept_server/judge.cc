#include "concept_server/judge.h"

#include <algorithm>

namespace koalition {
namespace {

constexpr int kBatch = 8;

v1::RetirementBody Counting(const RecordId& root, size_t count) {
  v1::RetirementBody retirement;
  v1::RetirementBody::Tally& tally = *retirement.add_tallies();
  tally.set_sighting(root);
  tally.set_count(count);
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
  return Retire(transaction, oldest, Counting(root, oldest.size()));
}

absl::StatusOr<bool> Judge::Decide(Transaction& transaction, const RecordId& id, const Finding& finding) const {
  Tables& tables = transaction.tables;
  const std::optional<v1::SightingRow> row = tables.Sighting(id);
  if (!row || !tables.IsWaiting(Queue::kUnjudged, id)) return false;  // Settled while it was being compared.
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
    retirement = Counting(joined->sightings(0), 1);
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

absl::StatusOr<bool> Judge::Step() {
  std::vector<RecordId> waiting;
  RETURN_IF_ERROR(node_.Transact([&](Transaction& transaction) {
    waiting = transaction.tables.Waiting(Queue::kUnjudged);
    const double now = node_.clock().Seconds();
    std::erase_if(waiting, [&](const RecordId& id) { return transaction.sync.MayHaveVerdictComing(id, now); });
    return SweepLitter(transaction, false);
  }));
  std::ranges::rotate(waiting, std::ranges::upper_bound(waiting, Store::End(OriginOf(latest_))));
  int done = 0;
  for (const RecordId& id : waiting) {
    ASSIGN_OR_RETURN(const std::optional<Finding> finding, JudgeStored(node_, id));
    if (!finding) continue;
    bool judged = false;
    RETURN_IF_ERROR(node_.Transact([&](Transaction& transaction) {
      ASSIGN_OR_RETURN(judged, Decide(transaction, id, *finding));
      return absl::OkStatus();
    }));
    if (judged && on_verdict_) on_verdict_(id);
    latest_ = id;
    if (++done == kBatch) break;
  }
  return done > 0;
}

}  // namespace koalition
