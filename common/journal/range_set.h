#pragma once

#include <set>

#include "common/journal/record.h"

namespace koalition {

// A stored set of record ids that only grows. Runs of consecutive ids take one row.
class RangeSet {
 public:
  RangeSet(Store& store, std::string prefix) : store_(store), prefix_(std::move(prefix)) {}

  // Whether it has all of `count` ids from that one on.
  bool Contains(const RecordId& id, uint64_t count = 1) const;
  void Add(const RecordId& first, uint64_t count);
  std::vector<v1::RetirementBody::Range> Ranges() const;

 private:
  Store& store_;
  std::string prefix_;
};

// Lists `ids` in `retirement` as ranges.
void AddRanges(const std::set<RecordId>& ids, v1::RetirementBody& retirement);

// A retirement's tallies, each with its counter filled in.
std::vector<v1::RetirementBody::Tally> TalliesOf(const RecordId& id, const v1::RetirementBody& retirement);

}  // namespace koalition
