#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

namespace koalition {

// A connected part of a picture that is not background.
struct Region {
  cv::Rect box;
  cv::Mat mask;              // The size of `box`; 255 on the region.
  int area = 0;              // In pixels.
  bool cut_by_edge = false;  // It reaches the picture's edge, so its outline is not the object's.
  bool doubtful = false;     // Much of its outline is a guess, so it may be a piece of something, or nothing.
};

// The regions of a 0-or-255 picture that cover at least `min_area` pixels, largest first.
std::vector<Region> FindRegions(const cv::Mat& foreground, int min_area);

// The smallest area that is worth a look in a picture of this size: 0.6% of it.
int MinObjectArea(cv::Size size);

std::vector<cv::Point> Outline(const Region& region);

// The region's area over that of its convex hull.
double Solidity(const Region& region);

// The share of `box` that lies in `other`.
double Covered(const cv::Rect2d& box, const cv::Rect2d& other);

inline cv::Rect Grown(const cv::Rect& box, int margin) {
  return box - cv::Point(margin, margin) + cv::Size(2 * margin, 2 * margin);
}

// Morphology with a disc of the given diameter. `operation` is a cv::MorphTypes.
cv::Mat Morph(const cv::Mat& image, int operation, int diameter);

// The parts of `mask` that are connected to a pixel of `seeds`.
cv::Mat ConnectedTo(const cv::Mat& mask, const cv::Mat& seeds);

}  // namespace koalition
