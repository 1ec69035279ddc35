#include "concept_server/compactor.h"

#include "common/journal/memory_store.h"

namespace koalition {

namespace {

constexpr int kMaxEntries = 500;  // In one record, so that no node is held up for long.
constexpr size_t kMaxOld = 100;
constexpr size_t kRecordCost = 8;  // In entries.

}  // namespace

void Compactor::Plan(const Transaction& transaction) {
  const std::vector<RecordId> ids = transaction.tables.OfKind(v1::Record::RETIREMENT);
  MemoryStore scratch;
  RangeSet sets[] = {{scratch, "r"}, {scratch, "f"}};
  std::map<std::string, v1::RetirementBody::Tally> tallies;
  size_t cost = 0;
  for (const RecordId& id : ids) {
    const auto body = Parsed<v1::RetirementBody>(transaction.journal.Get(id).value_or(Entry()).record.body());
    for (const auto& range : body.ranges()) sets[body.forgotten() ? 1 : 0].Add(range.first(), range.count());
    for (const auto& tally : TalliesOf(id, body)) {
      v1::RetirementBody::Tally& highest = tallies[tally.sighting() + tally.counter()];
      if (tally.count() >= highest.count()) highest = tally;
    }
    cost += kRecordCost + body.ranges_size() + body.tallies_size();
  }

  size_t union_cost = 2 * kRecordCost;
  const auto room = [&](bool forgotten) -> v1::RetirementBody& {
    ++union_cost;
    if (steps_.empty() || steps_.back().forgotten() != forgotten ||
        steps_.back().ranges_size() + steps_.back().tallies_size() == kMaxEntries)
      steps_.emplace_back().set_forgotten(forgotten);
    return steps_.back();
  };
  for (const bool forgotten : {true, false}) {
    for (const auto& range : sets[forgotten ? 1 : 0].Ranges()) *room(forgotten).add_ranges() = range;
  }
  for (const auto& [key, tally] : tallies) {
    if (!transaction.journal.IsRetired(tally.sighting())) *room(false).add_tallies() = tally;
  }
  // The old ones go last, so that no node ever lacks both.
  for (auto first = ids.begin(); first != ids.end();) {
    const auto end = first + std::min<ptrdiff_t>(kMaxOld, ids.end() - first);
    AddRanges({std::exchange(first, end), end}, steps_.emplace_back());
  }
  if (cost < 2 * union_cost) Abandon();
  due_position_ = transaction.journal.Head() + std::max<uint64_t>(records_, union_cost);
}

absl::StatusOr<bool> Compactor::Step(Transaction& transaction) {
  if (steps_.empty() && transaction.journal.Head() >= std::max(due_position_, records_)) Plan(transaction);
  if (steps_.empty()) return false;
  RETURN_IF_ERROR(transaction.journal.Write(v1::Record::RETIREMENT, steps_.front()).status());
  steps_.pop_front();
  return true;
}

}  // namespace koalition
