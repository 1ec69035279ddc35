#include "common/vision/parallax.h"

#include <opencv2/imgproc.hpp>

#include "common/vision/camera_motion.h"

namespace koalition {

std::optional<Region> Parallax::Find(const cv::Mat& image, const cv::Matx33d& step) {
  constexpr size_t kBaselineFrames = 8;
  following_ = false;
  for (Past& past : history_) past.to_latest = step * past.to_latest;
  cv::Mat grey;
  cv::cvtColor(image, grey, cv::COLOR_BGR2GRAY);
  history_.push_back({grey, cv::Matx33d::eye()});
  if (history_.size() <= kBaselineFrames) return std::nullopt;
  const Past past = history_.front();
  history_.pop_front();
  if (LargestShift(past.to_latest, image.size()) < 3) return std::nullopt;

  cv::Mat expected = grey.clone();
  cv::warpPerspective(past.grey, expected, past.to_latest, image.size(), cv::INTER_LINEAR, cv::BORDER_TRANSPARENT);
  // Parallax shows as thin lines along edges: pixels that match nothing within a pixel of where they should be.
  cv::Mat above;
  cv::Mat below;
  cv::subtract(grey, Morph(expected, cv::MORPH_DILATE, 3), above);
  cv::subtract(Morph(expected, cv::MORPH_ERODE, 3), grey, below);
  const cv::Mat misfit = (above + below) > 24;
  const int misfit_area = cv::countNonZero(misfit);
  if (misfit_area < MinObjectArea(image.size()) / 4) return std::nullopt;
  const std::vector<Region> clusters =
      FindRegions(Morph(Morph(misfit, cv::MORPH_CLOSE, 21), cv::MORPH_OPEN, 5), 2 * MinObjectArea(image.size()));
  if (clusters.empty()) return std::nullopt;
  Region object = clusters[0];
  if (object.cut_by_edge || Solidity(object) < 0.6 || cv::countNonZero(misfit(object.box)) < 0.6 * misfit_area) {
    return std::nullopt;
  }
  std::vector<cv::Point> hull;
  cv::convexHull(Outline(object), hull);
  for (cv::Point& point : hull) point -= object.box.tl();
  cv::fillConvexPoly(object.mask, hull, 255);
  object.area = cv::countNonZero(object.mask);
  following_ = true;
  return object;
}

}  // namespace koalition
