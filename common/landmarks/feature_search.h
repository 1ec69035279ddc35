#pragma once

#include <vector>

#include "common/landmarks/landmark.h"

namespace koalition {

// The features of all the landmarks, ready to be matched: as RootSIFT (Arandjelović and Zisserman 2012), and as its
// first principal components, among which the nearest is found three times as quickly.
class FeatureIndex {
 public:
  static constexpr int kComponents = 40;

  struct Rows {
    std::vector<uint8_t> roots;
    std::vector<uint8_t> components;  // Each row is kRowBytes long too.
  };

  explicit FeatureIndex(const std::vector<LandmarkView>& views);

  Rows Prepare(const Keypoints& keypoints) const;
  const Rows& of(size_t view) const { return views_[view]; }

 private:
  cv::Mat1f mean_;
  cv::Mat1f axes_;
  std::vector<Rows> views_;
};

// Guesses where a textured landmark lies. Each match of two SIFT features is a whole guess, so three that agree are
// enough; and there is no ratio test, so neither a repeated pattern nor a shelf of one product hides it.
class FeatureSearch {
 public:
  // The picture is scaled by `scale` first.
  FeatureSearch(const cv::Mat& picture, double scale, const FeatureIndex& index);

  // Adds a guess for each instance, whose score is the number of matches that agree.
  void Propose(const LandmarkView& view, const FeatureIndex::Rows& known, std::vector<Sight>& guesses) const;

 private:
  cv::Size size_;
  Keypoints keypoints_;
  FeatureIndex::Rows rows_;
  NearestSearch search_;
  cv::Matx33d to_picture_;
};

}  // namespace koalition
