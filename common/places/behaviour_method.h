#pragma once

#include <opencv2/core.hpp>
#include <vector>

namespace koalition {

// Counts a picture's straight segments by direction, in kLineBins bins. Each points from its end nearer the middle of
// the picture to the farther one.
std::vector<float> LineHistogram(const cv::Mat& picture);

}  // namespace koalition
