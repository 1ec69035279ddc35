#pragma once

#include <opencv2/core.hpp>
#include <span>
#include <vector>

namespace koalition {

// Arithmetic on floats, on the widest vector instructions that the processor has.

// The matrix product. Its rows may not be contiguous.
cv::Mat1f Multiply(const cv::Mat1f& a, const cv::Mat1f& b);

float Dot(std::span<const float> a, std::span<const float> b);

// Appends the indices of the values within `margin` of the largest, which it returns. The size is a multiple of 16.
float NearMaximum(std::span<const float> values, float margin, std::vector<int>& indices);

inline std::span<const float> Row(const cv::Mat1f& matrix, int row = 0) {
  return {matrix[row], static_cast<size_t>(matrix.cols)};
}

}  // namespace koalition
