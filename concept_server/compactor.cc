#include "concept_server/compactor.h"

#include "common/journal/memory_store.h"

namespace koalition {

namespace {

constexpr int kMaxRanges = 500;  // In one record, so that no node is held up for long.
constexpr int kMaxOld = 100;
constexpr size_t kMaxTallies = 2000;
constexpr size_t kRecordCost = 8;  // In ranges.

std::optional<v1::RetirementBody> RetirementOf(const Transaction& transaction, const RecordId& id) {
  const std::optional<Entry> entry = transaction.journal.Get(id);
  return entry ? std::optional(Parsed<v1::RetirementBody>(entry->record.body())) : std::nullopt;
}

}  // namespace

void Compactor::Plan(const Transaction& transaction) {
  const std::vector<RecordId> ids = transaction.tables.OfKind(v1::Record::RETIREMENT);
  MemoryStore scratch;
  RangeSet sets[] = {{scratch, "r"}, {scratch, "f"}};
  size_t cost = 0;
  for (const RecordId& id : ids) {
    const v1::RetirementBody body = RetirementOf(transaction, id).value_or(v1::RetirementBody());
    for (const auto& range : body.ranges()) sets[body.forgotten() ? 1 : 0].Add(range.first(), range.count());
    cost += kRecordCost + body.ranges_size();
  }
  size_t union_cost = 2 * kRecordCost;
  for (const bool forgotten : {false, true}) {
    int count = 0;
    for (const auto& range : sets[forgotten ? 1 : 0].Ranges()) {
      if (count++ % kMaxRanges == 0) unions_.emplace_back().set_forgotten(forgotten);
      *unions_.back().add_ranges() = range;
    }
    union_cost += count;
  }
  old_.assign(ids.begin(), ids.end());
  if (cost < 2 * union_cost) Abandon();
  due_position_ = transaction.journal.Head() + std::max<uint64_t>(records_, union_cost);
}

absl::StatusOr<bool> Compactor::Step(Transaction& transaction) {
  if (old_.empty() && transaction.journal.Head() >= std::max(due_position_, records_)) Plan(transaction);
  if (old_.empty()) return false;
  v1::RetirementBody body;
  if (!unions_.empty()) {
    body = std::move(unions_.front());
    unions_.pop_front();
  } else {
    std::set<RecordId> ids;
    std::map<RecordId, uint32_t> tallies;
    for (; !old_.empty() && ids.size() < kMaxOld; old_.pop_front()) {
      const std::optional<v1::RetirementBody> old = RetirementOf(transaction, old_.front());
      if (!old) continue;
      if (!ids.empty() && tallies.size() + old->tallies_size() > kMaxTallies) break;
      ids.insert(old_.front());
      for (const auto& tally : old->tallies()) {
        if (!transaction.journal.IsRetired(tally.sighting())) tallies[tally.sighting()] += tally.count();
      }
    }
    AddRanges(ids, body);
    for (const auto& [sighting, count] : tallies) {
      v1::RetirementBody::Tally& tally = *body.add_tallies();
      tally.set_sighting(sighting);
      tally.set_count(count);
    }
  }
  if (!body.ranges().empty()) RETURN_IF_ERROR(transaction.journal.Write(v1::Record::RETIREMENT, body).status());
  return true;
}

}  // namespace koalition
