#include "common/vision/float_vectors.h"

#include <algorithm>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/vision/float_vectors.cc"
// clang-format off
#include "common/vision/vector_targets.h"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace koalition::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, 16>;

// Adds a times b to `out`, whose rows and columns are padded to multiples of 6 and 32.
void MultiplyKernel(const cv::Mat1f& a, const cv::Mat1f& b, cv::Mat1f& out) {
  constexpr int kRows = 6;
  constexpr int kDepth = 256;
  const Floats floats;
  const int lanes = static_cast<int>(hn::Lanes(floats));
  HWY_ALIGN float panel[kDepth * 32];
  for (int start = 0; start < a.cols; start += kDepth) {
    const int depth = std::min(kDepth, a.cols - start);
    for (int column = 0; column < b.cols; column += 2 * lanes) {
      const int width = std::min(2 * lanes, b.cols - column);
      for (int k = 0; k < depth; ++k) {
        float* packed = panel + k * 2 * lanes;
        if (width < 2 * lanes) {
          std::fill(std::copy_n(b[start + k] + column, width, packed), packed + 2 * lanes, 0.0F);
          continue;
        }
        for (const int half : {0, lanes})
          hn::Store(hn::LoadU(floats, b[start + k] + column + half), floats, packed + half);
      }
      for (int row = 0; row < a.rows; row += kRows) {
        const float* from[kRows];
        hn::Vec<Floats> sums[kRows][2];
#pragma GCC unroll 6
        for (int r = 0; r < kRows; ++r) {
          from[r] = a[std::min(row + r, a.rows - 1)] + start;
          sums[r][0] = hn::LoadU(floats, out[row + r] + column);
          sums[r][1] = hn::LoadU(floats, out[row + r] + column + lanes);
        }
        for (int k = 0; k < depth; ++k) {
          const auto low = hn::Load(floats, panel + k * 2 * lanes);
          const auto high = hn::Load(floats, panel + k * 2 * lanes + lanes);
#pragma GCC unroll 6
          for (int r = 0; r < kRows; ++r) {
            const auto value = hn::Set(floats, from[r][k]);
            sums[r][0] = hn::MulAdd(value, low, sums[r][0]);
            sums[r][1] = hn::MulAdd(value, high, sums[r][1]);
          }
        }
#pragma GCC unroll 6
        for (int r = 0; r < kRows; ++r) {
          hn::StoreU(sums[r][0], floats, out[row + r] + column);
          hn::StoreU(sums[r][1], floats, out[row + r] + column + lanes);
        }
      }
    }
  }
}

float DotKernel(const float* a, const float* b, size_t size) {
  const Floats floats;
  auto sums = hn::Zero(floats);
  size_t i = 0;
  for (; i + hn::Lanes(floats) <= size; i += hn::Lanes(floats))
    sums = hn::MulAdd(hn::LoadU(floats, a + i), hn::LoadU(floats, b + i), sums);
  float sum = hn::GetLane(hn::SumOfLanes(floats, sums));
  for (; i < size; ++i) sum += a[i] * b[i];
  return sum;
}

float NearMaximumKernel(const float* values, int size, float margin, std::vector<int>& indices) {
  const Floats floats;
  const int lanes = static_cast<int>(hn::Lanes(floats));
  auto most = hn::LoadU(floats, values);
  for (int i = lanes; i < size; i += lanes) most = hn::Max(most, hn::LoadU(floats, values + i));
  most = hn::MaxOfLanes(floats, most);
  const auto least = hn::Sub(most, hn::Set(floats, margin));
  for (int i = 0; i < size; i += lanes) {
    uint8_t bytes[8] = {};
    hn::StoreMaskBits(floats, hn::Ge(hn::LoadU(floats, values + i), least), bytes);
    for (uint32_t bits = bytes[0] | bytes[1] << 8; bits != 0; bits &= bits - 1)
      indices.push_back(i + static_cast<int>(hwy::Num0BitsBelowLS1Bit_Nonzero32(bits)));
  }
  return hn::GetLane(most);
}

}  // namespace koalition::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE

namespace koalition {

HWY_EXPORT(MultiplyKernel);
HWY_EXPORT(DotKernel);
HWY_EXPORT(NearMaximumKernel);

cv::Mat1f Multiply(const cv::Mat1f& a, const cv::Mat1f& b) {
  CV_Assert(a.cols == b.rows);
  cv::Mat1f out((a.rows + 5) / 6 * 6, (b.cols + 31) / 32 * 32, 0.0F);
  HWY_DYNAMIC_DISPATCH(MultiplyKernel)(a, b, out);
  return out(cv::Rect(0, 0, b.cols, a.rows));
}

float Dot(std::span<const float> a, std::span<const float> b) {
  return HWY_DYNAMIC_DISPATCH(DotKernel)(a.data(), b.data(), a.size());
}

float NearMaximum(std::span<const float> values, float margin, std::vector<int>& indices) {
  return HWY_DYNAMIC_DISPATCH(NearMaximumKernel)(values.data(), static_cast<int>(values.size()), margin, indices);
}

}  // namespace koalition
#endif
