#pragma once

#include <vector>

#include "common/landmarks/landmark.h"

namespace koalition {

// A picture that is being searched, at halving sizes.
class Scene {
 public:
  explicit Scene(const cv::Mat& picture);

  // What a picture of `size` would hold if `to_scene` mapped its pixels here. Beyond the scene it is black.
  cv::Mat Warp(const cv::Matx33d& to_scene, cv::Size size, bool colour) const;

  const cv::Mat& grey() const { return greys_[0]; }

  bool colourless() const { return colourless_; }

 private:
  std::vector<cv::Mat> colours_;
  std::vector<cv::Mat> greys_;
  bool colourless_ = false;
};

// A landmark's view at one size.
struct Level {
  Level(const Cutout& cutout, double area);

  // Improves a homography from the cut-out to the scene, by Lucas-Kanade on pictures whose local contrast is evened
  // out, with little weight for what does not fit: glare, a hand, another face of a box.
  cv::Matx33d Align(const Scene& scene, const cv::Matx33d& homography, bool perspective) const;

  struct Point {
    cv::Point2f at;
    float value;
    cv::Vec<float, 8> slope;
  };

  cv::Mat3b picture;
  cv::Mat1b mask;
  cv::Matx33d to_cutout;
  cv::Matx33d from_unit;  // From coordinates that are about -1 to 1.
  std::vector<Point> points;
};

}  // namespace koalition
