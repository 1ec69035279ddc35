#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

namespace koalition {

// Follows how the picture moves relative to one reference picture. It aligns brightness directly (inverse
// compositional Lucas-Kanade, coarse to fine), because corridors offer lines and shading but few corners. Robust
// weights leave out whatever moves on its own.
class CameraMotion {
 public:
  // `reference` is 8-bit grey. `step` is the motion from the frame before it, which is likely to go on.
  CameraMotion(const cv::Mat& reference, const cv::Matx33d& step);

  // The homography from the reference to `grey`; exactly the identity for a camera that has not moved. If the two
  // show different scenes, the result means nothing.
  cv::Matx33d Estimate(const cv::Mat& grey);

 private:
  using Parameters = cv::Vec<float, 8>;
  struct Sample {
    cv::Point2f at;  // From the centre, in half widths.
    float value;
    float steepness;      // In grey levels per pixel.
    Parameters jacobian;  // Of the value, by the homography's parameters.
  };
  using Level = std::vector<Sample>;

  // The differences from the reference under `motion`, after the best gain. Huge for samples that left the picture.
  static std::vector<float> Residuals(const Level& level, const cv::Mat& image, const cv::Matx33d& motion);
  static double Agreement(const Level& level, const cv::Mat& image, const cv::Matx33d& motion);
  static cv::Matx33d Refine(const Level& level, const cv::Mat& image, cv::Matx33d motion, bool coarse);

  std::vector<Level> levels_;  // Finest first.
  cv::Matx33d to_pixels_;
  cv::Matx33d latest_ = cv::Matx33d::eye();  // These two are in the samples' coordinates.
  cv::Matx33d step_;
};

// How far `motion` moves the farthest-moving corner of a picture, in pixels.
double LargestShift(const cv::Matx33d& motion, cv::Size size);

cv::Point2d Moved(const cv::Matx33d& motion, cv::Point2d point);

}  // namespace koalition
