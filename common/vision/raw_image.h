#pragma once

#include <opencv2/core/mat.hpp>
#include <string>

#include "absl/status/statusor.h"

namespace koalition {

// Pixels as ROS lays them out, under its names for encodings.
struct RawImage {
  std::string encoding;
  uint64_t width = 0;
  uint64_t height = 0;
  uint64_t step = 0;  // Bytes from one row to the next; 0 if rows have no padding.
  absl::string_view bytes;
};

// Returns 8-bit BGR.
absl::StatusOr<cv::Mat> DecodeRawImage(const RawImage& raw);

// Returns 16-bit millimetres, with 0 for no reading.
absl::StatusOr<cv::Mat> DecodeRawDepth(const RawImage& raw);

}  // namespace koalition
