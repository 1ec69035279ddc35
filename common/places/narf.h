#pragma once

#include <array>
#include <opencv2/core.hpp>
#include <optional>
#include <vector>

namespace koalition {

// A NARF feature (Steder and others 2011), at a place from 0 to 1 across and down the picture.
struct NarfFeature {
  cv::Point2f at;
  std::array<float, 36> values{};  // From -0.5 to 0.5.
};

// From 16-bit millimetres, taking the camera for a Kinect. Nothing in a build without KOALITION_NARF.
std::optional<std::vector<NarfFeature>> DetectNarf(const cv::Mat& depth);

}  // namespace koalition
