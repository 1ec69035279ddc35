#pragma once

#include <vector>

#include "common/landmarks/landmark.h"

namespace koalition {

// Guesses where a textured landmark lies. Each match of two SIFT features is a whole guess, so three that agree are
// enough; and there is no ratio test, so neither a repeated pattern nor a shelf of one product hides it.
class FeatureSearch {
 public:
  // The picture is scaled by `scale` first.
  FeatureSearch(const cv::Mat& picture, double scale);

  // As RootSIFT (Arandjelović and Zisserman 2012).
  static std::vector<uint8_t> Roots(const Keypoints& keypoints);

  // Adds a guess for each instance, whose score is the number of matches that agree.
  void Propose(const LandmarkView& view, const std::vector<uint8_t>& roots, std::vector<Sight>& guesses) const;

 private:
  cv::Size size_;
  Keypoints keypoints_;
  NearestSearch search_;
  cv::Matx33d to_picture_;
};

}  // namespace koalition
