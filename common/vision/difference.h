#pragma once

#include <opencv2/core/mat.hpp>

namespace koalition {

// The pixels of `image` that show something other than `expected`, as 0 or 255. Sensor noise, compression and
// shadows do not count. With `misaligned`, neither does what a shift of one pixel explains. Both are 8-bit BGR under
// the same light.
cv::Mat Foreground(const cv::Mat& image, const cv::Mat& expected, bool misaligned);

// The strength of the strongest channel's edge at each pixel, in grey levels per two pixels. 8-bit.
cv::Mat EdgeStrength(const cv::Mat& image);

}  // namespace koalition
