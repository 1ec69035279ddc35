#include "common/concepts/grouping.h"

#include <rapidcheck.h>

#include "testing/helpers.h"

namespace koalition {
namespace {

constexpr int kItems = 10;

std::vector<Constraint> AnyConstraints() {
  std::vector<Constraint> constraints(*rc::gen::inRange(0, 14));
  for (Constraint& constraint : constraints) {
    const int a = *rc::gen::resize(100, rc::gen::inRange(0, kItems));
    const int b = *rc::gen::resize(100, rc::gen::inRange(0, kItems));
    constraint = *rc::gen::inRange(0, 4) == 3 ? Constraint{{{a}, {b}}} : Constraint{{{a, b}}};
  }
  return constraints;
}

std::vector<int> Members(const std::vector<int>& roots, int root) {
  std::vector<int> members;
  for (int item = 0; item < kItems; ++item) {
    if (roots[item] == root) members.push_back(item);
  }
  return members;
}

TEST(Partition, ARepeatedConstraintChangesNothing) {
  EXPECT_TRUE(rc::check([] {
    const std::vector<Constraint> once = AnyConstraints();
    std::vector<Constraint> twice = once;
    twice.insert(twice.end(), once.begin(), once.end());
    RC_ASSERT(Partition(kItems, once) == Partition(kItems, twice));
  }));
}

TEST(Partition, ASplitUndoesAMerge) {
  EXPECT_TRUE(rc::check([] {
    std::vector<Constraint> constraints = AnyConstraints();
    const std::vector<int> before = Partition(kItems, constraints);
    RC_PRE(before[0] != before[1]);
    const std::vector<int> a = Members(before, before[0]);
    const std::vector<int> b = Members(before, before[1]);
    std::vector<int> both = a;
    both.insert(both.end(), b.begin(), b.end());
    constraints.insert(constraints.begin(), Constraint{{both}});
    const std::vector<int> merged = Partition(kItems, constraints);
    RC_ASSERT(std::ranges::all_of(both, [&](int item) { return merged[item] == 0; }));
    constraints.insert(constraints.begin(), Constraint{{a, b}});
    RC_ASSERT(Partition(kItems, constraints) == before);
  }));
}

TEST(Partition, EveryItemIsInOneConceptNamedByItsFirst) {
  EXPECT_TRUE(rc::check([] {
    const std::vector<int> roots = Partition(kItems, AnyConstraints());
    for (int item = 0; item < kItems; ++item) RC_ASSERT(roots[item] <= item && roots[roots[item]] == roots[item]);
  }));
}

}  // namespace
}  // namespace koalition
