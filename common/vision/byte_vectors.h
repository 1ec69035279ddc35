#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

// Distances between vectors of bytes, on the widest vector instructions that the processor has.

namespace koalition {

// The squared Euclidean distance. Both have one size, a multiple of 32 and at most 32,768.
int32_t SquaredDistance(std::span<const uint8_t> a, std::span<const uint8_t> b);

// SIFT descriptors and patches are rows of this many bytes, stored end to end.
inline constexpr int kRowBytes = 128;

struct Neighbours {
  int32_t index = -1;                                   // Of the nearest row.
  int32_t first = std::numeric_limits<int32_t>::max();  // Squared distances to the nearest row and the next.
  int32_t second = std::numeric_limits<int32_t>::max();
};

// Exact search for the two nearest rows to each of some queries. Build it once and scan any number of row sets.
class NearestSearch {
 public:
  // Only the first `dimensions` bytes of each row count; it must be even.
  explicit NearestSearch(std::span<const uint8_t> queries, int dimensions = kRowBytes);

  // One result per query.
  std::vector<Neighbours> Scan(std::span<const uint8_t> rows) const;

 private:
  int count_;
  int dimensions_;
  std::vector<int16_t> blocks_;  // The queries, transposed so that each vector lane serves one.
  std::vector<int32_t> norms_;
};

// Over every pair of a query and a row, the least sum of absolute differences of their first halves, and of their
// second.
std::pair<int, int> LeastHalfDistances(std::span<const uint8_t> queries, std::span<const uint8_t> rows);

}  // namespace koalition
