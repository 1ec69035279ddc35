#pragma once

#include <array>
#include <cstdint>
#include <opencv2/core/mat.hpp>

namespace koalition {

// A solid object made from a seed: a turned or squared shape with a printed label that differs from each side.
class DrawnObject {
 public:
  // Each `variant` has other markings on the same shape and colours.
  explicit DrawnObject(uint64_t seed, uint64_t variant = 0);

  // Paints it into a BGR image, seen from `azimuth_degrees`, with its longer side about `size` pixels. Returns its
  // mask.
  cv::Mat Paint(cv::Mat& image, cv::Point2d centre, double size, double azimuth_degrees) const;

 private:
  // The half width at a height from 0 (top) to 1, as a share of the largest.
  double Radius(double height) const;

  std::array<double, 6> profile_{};
  double aspect_ = 1;  // Width over height.
  double depth_ = 1;   // Depth over width.
  cv::Mat label_;      // Wraps once round.
};

}  // namespace koalition
