#pragma once

#include <vector>

namespace koalition {

// Says that the items of each group are one object, and that different groups are different objects. A fusion or a
// merge is one group; a split, or two objects in one frame, is two.
struct Constraint {
  std::vector<std::vector<int>> groups;
};

// Divides items 0 to count - 1 into concepts, and returns for each item the lowest item of its concept. Constraints
// come strongest first, and each is honoured as far as the stronger ones allow.
std::vector<int> Partition(int count, const std::vector<Constraint>& constraints);

}  // namespace koalition
