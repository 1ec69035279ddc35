#pragma once

#include <opencv2/core.hpp>

#include "absl/status/statusor.h"

namespace koalition {

// Decodes a sensor_msgs Image or CompressedImage from CDR, which may be in a zstd frame, to 8-bit BGR.
absl::StatusOr<cv::Mat> DecodeRosImage(absl::string_view payload, bool compressed);

}  // namespace koalition
