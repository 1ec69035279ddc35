#pragma once

#include <deque>
#include <opencv2/core/mat.hpp>
#include <optional>

#include "common/vision/region.h"

namespace koalition {

// Finds a solid object on a patterned floor or wall from a moving camera. One homography explains how the surface
// moves between two frames, and what stands off the surface does not follow it.
class Parallax {
 public:
  // Call for each frame; `step` is the surface's motion since the previous one. Returns the object, if the rest of the
  // picture is one surface. Its outline is convex and a little wide.
  std::optional<Region> Find(const cv::Mat& image, const cv::Matx33d& step);

  // Forgets the earlier frames.
  void Reset() { *this = {}; }

  // Whether the latest frame had an object.
  bool following() const { return following_; }

 private:
  struct Past {
    cv::Mat grey;
    cv::Matx33d to_latest;
  };
  std::deque<Past> history_;
  bool following_ = false;
};

}  // namespace koalition
