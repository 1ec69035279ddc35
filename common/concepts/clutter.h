#pragma once

#include <vector>

#include "common/concepts/recognition.h"

namespace koalition {

// Finds textured concepts within `area` of a picture, by SIFT matches that agree on where a view lies. Best first,
// and no two in the same place.
std::vector<Detection> FindInClutter(const cv::Mat& picture, const cv::Rect& area, int min_inliers,
                                     const Library& library);

// Whether most of one detection's box lies in the other's.
bool SamePlace(const Detection& a, const Detection& b);

}  // namespace koalition
