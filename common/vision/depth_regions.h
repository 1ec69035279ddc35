#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

#include "common/vision/region.h"

namespace koalition {

// The things that stand on a floor or a table, or before a wall. `depth` is 16-bit millimetres, 0 for no reading, in
// the colour picture's position. No calibration is needed, because a plane is linear in inverse depth.
std::vector<Region> DepthRegions(const cv::Mat& depth);

}  // namespace koalition
