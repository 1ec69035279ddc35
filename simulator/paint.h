#pragma once

#include <opencv2/core.hpp>

namespace koalition {

// BGR. Saturation and value are from 0 to 1.
cv::Scalar Colour(double hue_degrees, double saturation, double value);

}  // namespace koalition
