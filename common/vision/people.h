#pragma once

#include <opencv2/core/mat.hpp>

namespace koalition {

// Whether `box` holds an upright person, by OpenCV's detector (Dalal and Triggs 2005).
bool ShowsPerson(const cv::Mat& image, const cv::Rect& box);

}  // namespace koalition
