#pragma once

#include <vector>

#include "common/concepts/recognition.h"

namespace koalition {

struct ClutterOptions {
  int max_side = 800;   // The area is scaled down to this.
  int min_inliers = 6;  // More are needed the more matches there are.
};

// Finds textured concepts within `area` of a picture, by SIFT matches that agree on where a view lies. Best first,
// and no two in the same place.
std::vector<Detection> FindInClutter(const cv::Mat& picture, const cv::Rect& area, const Library& library,
                                     const ClutterOptions& options = {});

// Whether most of one detection's box lies in the other's.
bool SamePlace(const Detection& a, const Detection& b);

}  // namespace koalition
