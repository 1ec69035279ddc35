#pragma once

#include <utility>
#include <vector>

#include "common/landmarks/landmark.h"

namespace koalition {

// Selective visual attention landmark recognition, as Do and others published it, with their search over sizes and
// views.
class Svalr {
 public:
  explicit Svalr(const LandmarkView& view);

  // From half to twice the size at which it was taught, from ahead and from 30 degrees aside. A score is the cosine
  // between the two edge pictures. Without `pre_attention`, every window is matched.
  void Find(const cv::Mat& grey, bool pre_attention, std::vector<Sight>& sights) const;

 private:
  bool Attracts(const cv::Mat1i& significant, cv::Point corner) const;
  float Match(const cv::Mat1f& edges, cv::Point corner) const;

  const LandmarkView* view_;
  cv::Mat1f memory_;  // The paper's M, with length 1.
  cv::Mat1f gain_;    // 1 + G F.
  float significance_ = 0;
  std::vector<std::pair<cv::Rect, int>> signature_;  // Regions, and the significant pixels that each needs.
};

}  // namespace koalition
