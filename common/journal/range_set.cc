#include "common/journal/range_set.h"

namespace koalition {

// A row's key is its first id, and its value the sequence number after its last.
bool RangeSet::Contains(const RecordId& id, uint64_t count) const {
  const std::optional<Store::Row> row = store_.Floor(prefix_ + OriginOf(id), EncodeNumber(SequenceOf(id)));
  return row && SequenceOf(id) < DecodeNumber(row->value) && count <= DecodeNumber(row->value) - SequenceOf(id);
}

void RangeSet::Add(const RecordId& first, uint64_t count) {
  const std::string prefix = prefix_ + OriginOf(first);
  uint64_t begin = SequenceOf(first);
  uint64_t end = begin + count;
  for (std::optional<Store::Row> row;
       (row = store_.Floor(prefix, EncodeNumber(end))) && DecodeNumber(row->value) >= begin;) {
    begin = std::min(begin, DecodeNumber(row->key));
    end = std::max(end, DecodeNumber(row->value));
    store_.Delete(prefix + row->key);
  }
  store_.Put(prefix + EncodeNumber(begin), EncodeNumber(end));
}

std::vector<v1::RetirementBody::Range> RangeSet::Ranges() const {
  std::vector<v1::RetirementBody::Range> ranges;
  for (const Store::Row& row : store_.Scan(prefix_)) {
    ranges.emplace_back().set_first(row.key);
    ranges.back().set_count(std::min(DecodeNumber(row.value), kMaxSequence) - SequenceOf(row.key));
  }
  return ranges;
}

void AddRanges(const std::set<RecordId>& ids, v1::RetirementBody& retirement) {
  v1::RetirementBody::Range* range = nullptr;
  for (const RecordId& id : ids) {
    if (range == nullptr || id != MakeId(OriginOf(range->first()), SequenceOf(range->first()) + range->count())) {
      range = retirement.add_ranges();
      range->set_first(id);
    }
    range->set_count(range->count() + 1);
  }
}

std::vector<v1::RetirementBody::Tally> TalliesOf(const RecordId& id, const v1::RetirementBody& retirement) {
  std::vector<v1::RetirementBody::Tally> tallies(retirement.tallies().begin(), retirement.tallies().end());
  for (v1::RetirementBody::Tally& tally : tallies) {
    if (tally.counter().empty()) tally.set_counter(id);
  }
  return tallies;
}

}  // namespace koalition
