#pragma once

#include <functional>
#include <opencv2/core.hpp>
#include <vector>

namespace koalition {

// One row of a grid of SIFT descriptors.
struct DescriptorRow {
  cv::Mat1f descriptors;       // 128 columns, as RootSIFT.
  std::vector<float> offsets;  // Of each from the picture's middle line, from 0 to 0.5.
  float height = 0;            // From -0.5 at the top to 0.5.
  float weight = 0;            // Larger descriptors are fewer, and count for more.
};

// Describes a grey picture all over, at six sizes, whatever its resolution. Each descriptor is mirrored if need be so
// that its gradients lean to the right, because a place's mirror image is the same kind of place.
void ForDenseSift(const cv::Mat& grey, const std::function<void(const DescriptorRow&)>& visit);

}  // namespace koalition
