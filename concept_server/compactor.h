#pragma once

#include <deque>

#include "common/knowledge/node.h"

namespace koalition {

// Retirements would add up for ever, and a new robot would have to fetch them all. Now and then this writes their
// union, which is no larger than the gaps that standing records leave in it, and then retires them too.
class Compactor {
 public:
  // It looks whether there is work once in so many records.
  explicit Compactor(uint64_t records) : records_(records) {}

  // Writes at most one record, and returns whether there is more to do. If the transaction fails, call Abandon.
  absl::StatusOr<bool> Step(Transaction& transaction);
  void Abandon() { steps_.clear(); }

 private:
  void Plan(const Transaction& transaction);

  const uint64_t records_;
  uint64_t due_position_ = 0;
  std::deque<v1::RetirementBody> steps_;
};

}  // namespace koalition
