#include "common/concepts/grouping.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace koalition {
namespace {

// Union-find in which a set remembers its side of each constraint that keeps sets apart.
class Sets {
 public:
  explicit Sets(int count) : parents_(count), sides_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

  int Root(int item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }

  void JoinIfAllowed(int a, int b) {
    const auto [low, high] = std::minmax({Root(a), Root(b)});
    const bool apart = std::ranges::any_of(sides_[high], [this, low = low](const auto& entry) {
      const auto other = sides_[low].find(entry.first);
      return other != sides_[low].end() && other->second != entry.second;
    });
    if (low == high || apart) return;
    parents_[high] = low;
    sides_[low].merge(sides_[high]);
  }

  void TakeSide(int item, size_t constraint, size_t side) { sides_[Root(item)].emplace(constraint, side); }

 private:
  std::vector<int> parents_;
  std::vector<std::map<size_t, size_t>> sides_;
};

}  // namespace

std::vector<int> Partition(int count, const std::vector<Constraint>& constraints) {
  Sets sets(count);
  for (size_t c = 0; c < constraints.size(); ++c) {
    const std::vector<std::vector<int>>& groups = constraints[c].groups;
    for (size_t g = 0; groups.size() > 1 && g < groups.size(); ++g) {
      for (const int item : groups[g]) sets.TakeSide(item, c, g);
    }
    for (const std::vector<int>& group : groups) {
      for (const int item : group) sets.JoinIfAllowed(group[0], item);
    }
  }
  std::vector<int> roots(count);
  for (int item = 0; item < count; ++item) roots[item] = sets.Root(item);
  return roots;
}

}  // namespace koalition
