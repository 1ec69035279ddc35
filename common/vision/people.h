#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

#include "common/vision/region.h"

namespace koalition {

// A region with a little of the frame round it, kept in memory for a later look by the people detector.
struct Surroundings {
  cv::Mat picture;  // Empty for a region that cannot be a person.
  cv::Mat mask;
};

Surroundings CropSurroundings(const cv::Mat& image, cv::Size working_size, const Region& region);

// The mean margin of OpenCV's people detector (Dalal and Triggs 2005) over a few of one track's looks. Upright people
// and groups mostly get 1 to 4; toy animals, the likeliest objects, seldom over 1.
double PersonMargin(const std::vector<const Surroundings*>& looks);

}  // namespace koalition
