#pragma once

#include <array>
#include <utility>
#include <vector>

#include "common/landmarks/landmark.h"

namespace koalition {

// A landmark's strongest edges, with their directions, at one small size.
struct EdgeModel {
  explicit EdgeModel(const Cutout& cutout);

  cv::Size size;
  std::vector<std::pair<cv::Point, int>> edges;
};

// Guesses where an upright landmark with little texture lies. As SVALR does, it slides an edge picture over the scene
// at many sizes. Each edge counts only for one in its own direction, so that dense clutter does not look like
// everything.
class EdgeSearch {
 public:
  explicit EdgeSearch(const cv::Mat& grey);

  // Adds the best few guesses. Their score is the share of the edges that are there.
  void Propose(const LandmarkView& view, const EdgeModel& model, std::vector<Sight>& guesses) const;

 private:
  struct Size {
    cv::Matx33d to_picture;
    std::array<cv::Mat1b, 8> support;  // For an edge in each direction, from 0 to 4.
  };

  std::vector<Size> sizes_;
};

}  // namespace koalition
