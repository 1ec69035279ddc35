#include "common/vision/byte_vectors.h"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/vision/byte_vectors.cc"
// clang-format off
#include "common/vision/vector_targets.h"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace koalition::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Ints = hn::CappedTag<int32_t, 16>;
using Shorts = hn::Repartition<int16_t, Ints>;
using IntVector = hn::Vec<Ints>;

HWY_INLINE hn::Vec<Shorts> Widen(const uint8_t* bytes) {
  return hn::PromoteTo(Shorts(), hn::LoadU(hn::Rebind<uint8_t, Shorts>(), bytes));
}

// A sum of products of 16-bit pairs, one for each 32-bit lane.
struct Sum {
  IntVector low;
  IntVector high;

  // An implicit constructor would not be compiled for this target.
  HWY_INLINE Sum() : low(hn::Zero(Ints())), high(low) {}
  HWY_INLINE void Add(hn::Vec<Shorts> a, hn::Vec<Shorts> b) {
    low = hn::ReorderWidenMulAccumulate(Ints(), a, b, low, high);
  }
  HWY_INLINE IntVector Lanes() const { return hn::RearrangeToOddPlusEven(low, high); }
  HWY_INLINE int32_t Total() const { return hn::GetLane(hn::SumOfLanes(Ints(), Lanes())); }
};

int32_t SquaredDistanceKernel(const uint8_t* a, const uint8_t* b, size_t size) {
  Sum sum;
  for (size_t i = 0; i < size; i += hn::Lanes(Shorts())) {
    const auto difference = hn::Sub(Widen(a + i), Widen(b + i));
    sum.Add(difference, difference);
  }
  return sum.Total();
}

// Blocks hold 16 queries: for each pair of dimensions, those two values of each query. The results leave out the
// queries' own norms.
void ScanKernel(const int16_t* blocks, size_t block_count, size_t dimensions, const uint8_t* rows, size_t row_count,
                int32_t* index, int32_t* first, int32_t* second) {
  constexpr size_t kTile = 8;  // Rows in registers at once.
  const Ints ints;
  const Shorts shorts;
  HWY_ALIGN int16_t tile[kTile][kRowBytes];
  int32_t norms[kTile];
  for (size_t start = 0; start < row_count; start += kTile) {
    const size_t filled = std::min(kTile, row_count - start);
    for (size_t r = 0; r < kTile; ++r) {
      const uint8_t* row = rows + (start + std::min(r, filled - 1)) * kRowBytes;
      for (size_t i = 0; i < kRowBytes; i += hn::Lanes(shorts)) hn::Store(Widen(row + i), shorts, tile[r] + i);
      std::fill(tile[r] + dimensions, tile[r] + kRowBytes, 0);
      Sum norm;
      for (size_t i = 0; i < kRowBytes; i += hn::Lanes(shorts)) {
        norm.Add(hn::Load(shorts, tile[r] + i), hn::Load(shorts, tile[r] + i));
      }
      norms[r] = norm.Total();
    }
    for (size_t query = 0; query < block_count * 16; query += hn::Lanes(ints)) {
      const int16_t* lanes = blocks + query / 16 * 16 * dimensions + query % 16 * 2;
      Sum dots[kTile];
#pragma GCC unroll 4
      for (size_t i = 0; i < dimensions; i += 2) {
        const auto values = hn::LoadU(shorts, lanes + i * 16);
#pragma GCC unroll 8
        for (size_t r = 0; r < kTile; ++r) {
          int32_t pair = 0;
          std::memcpy(&pair, tile[r] + i, sizeof pair);
          dots[r].Add(values, hn::BitCast(shorts, hn::Set(ints, pair)));
        }
      }
      IntVector best_index = hn::LoadU(ints, index + query);
      IntVector best = hn::LoadU(ints, first + query);
      IntVector next = hn::LoadU(ints, second + query);
#pragma GCC unroll 8
      for (size_t r = 0; r < kTile; ++r) {
        if (r >= filled) continue;
        const IntVector distance = hn::Sub(hn::Set(ints, norms[r]), hn::ShiftLeft<1>(dots[r].Lanes()));
        next = hn::Min(next, hn::Max(best, distance));
        best_index = hn::IfThenElse(hn::Lt(distance, best), hn::Set(ints, static_cast<int32_t>(start + r)), best_index);
        best = hn::Min(best, distance);
      }
      hn::StoreU(best_index, ints, index + query);
      hn::StoreU(best, ints, first + query);
      hn::StoreU(next, ints, second + query);
    }
  }
}

std::pair<int, int> LeastHalfDistancesKernel(std::span<const uint8_t> queries, std::span<const uint8_t> rows) {
  constexpr size_t kHalf = kRowBytes / 2;
  const hn::CappedTag<uint8_t, kHalf> bytes;
  const hn::Repartition<uint64_t, decltype(bytes)> longs;
  const hn::Repartition<int32_t, decltype(bytes)> ints;
  auto least = hn::Set(ints, std::numeric_limits<int32_t>::max());
  for (size_t row = 0; row < rows.size(); row += kRowBytes) {
    for (size_t query = 0; query < queries.size(); query += kRowBytes) {
      auto sums = hn::Zero(longs);  // The first half's in the low 32 bits, so that one reduction serves both.
      for (size_t i = 0; i < kRowBytes; i += hn::Lanes(bytes)) {
        const auto a = hn::LoadU(bytes, &queries[query + i]);
        const auto b = hn::LoadU(bytes, &rows[row + i]);
        const auto part = hn::SumsOf8(hn::Sub(hn::Max(a, b), hn::Min(a, b)));
        sums = hn::Add(sums, i < kHalf ? part : hn::ShiftLeft<32>(part));
      }
      least = hn::Min(least, hn::BitCast(ints, hn::SumOfLanes(longs, sums)));
    }
  }
  const uint64_t both = hn::GetLane(hn::BitCast(longs, least));
  return {static_cast<int>(both), static_cast<int>(both >> 32)};
}

}  // namespace koalition::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace koalition {

HWY_EXPORT(SquaredDistanceKernel);
HWY_EXPORT(ScanKernel);
HWY_EXPORT(LeastHalfDistancesKernel);

std::pair<int, int> LeastHalfDistances(std::span<const uint8_t> queries, std::span<const uint8_t> rows) {
  return HWY_DYNAMIC_DISPATCH(LeastHalfDistancesKernel)(queries, rows);
}

int32_t SquaredDistance(std::span<const uint8_t> a, std::span<const uint8_t> b) {
  return HWY_DYNAMIC_DISPATCH(SquaredDistanceKernel)(a.data(), b.data(), a.size());
}

NearestSearch::NearestSearch(std::span<const uint8_t> queries, int dimensions)
    : count_(static_cast<int>(queries.size() / kRowBytes)),
      dimensions_(dimensions),
      blocks_(static_cast<size_t>((count_ + 15) / 16) * 16 * dimensions),
      norms_(count_) {
  for (size_t q = 0; q < norms_.size(); ++q) {
    const uint8_t* query = &queries[q * kRowBytes];
    int16_t* lane = &blocks_[q / 16 * 16 * dimensions + q % 16 * 2];
    int32_t norm = 0;
    for (int i = 0; i < dimensions; i += 2, lane += 32) {
      const int16_t pair[2] = {query[i], query[i + 1]};
      std::memcpy(lane, pair, sizeof pair);
      norm += pair[0] * pair[0] + pair[1] * pair[1];
    }
    norms_[q] = norm;
  }
}

std::vector<Neighbours> NearestSearch::Scan(std::span<const uint8_t> rows) const {
  constexpr int32_t kNone = Neighbours().first;
  const size_t padded = blocks_.size() / dimensions_;
  std::vector<int32_t> index(padded, -1);
  std::vector<int32_t> first(padded, kNone);
  std::vector<int32_t> second(padded, kNone);
  HWY_DYNAMIC_DISPATCH(ScanKernel)
  (blocks_.data(), padded / 16, dimensions_, rows.data(), rows.size() / kRowBytes, index.data(), first.data(),
   second.data());
  std::vector<Neighbours> results(count_);
  for (int q = 0; q < count_; ++q) {
    const auto whole = [&](int32_t part) { return part == kNone ? kNone : part + norms_[q]; };
    results[q] = {index[q], whole(first[q]), whole(second[q])};
  }
  return results;
}

}  // namespace koalition
#endif
