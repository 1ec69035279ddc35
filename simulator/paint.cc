#include "simulator/paint.h"

#include <opencv2/imgproc.hpp>

namespace koalition {

cv::Scalar Colour(double hue_degrees, double saturation, double value) {
  cv::Mat pixel(1, 1, CV_32FC3, cv::Scalar(std::fmod(hue_degrees, 360), saturation, value));
  cv::cvtColor(pixel, pixel, cv::COLOR_HSV2BGR);
  return cv::mean(pixel) * 255;
}

}  // namespace koalition
