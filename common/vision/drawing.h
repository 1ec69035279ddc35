#pragma once

#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

#include "common/vision/view.h"

namespace koalition {

struct Label {
  std::vector<cv::Point> outline;
  std::string text;
  bool known = false;
};

// A copy of `image` with each outline and its text.
cv::Mat Annotated(const cv::Mat& image, const std::vector<Label>& labels);

struct Strip {
  std::string caption;
  std::vector<Cutout> cutouts;
};

// Captioned strips of cutouts on a plain ground, `columns` strips across. `strips` is not empty.
cv::Mat ContactSheet(const std::vector<Strip>& strips, int columns = 1);

// Two cutouts, enlarged, with a line between each pair of their points.
cv::Mat SideBySide(const Cutout& left, const Cutout& right,
                   const std::vector<std::pair<cv::Point2f, cv::Point2f>>& lines);

}  // namespace koalition
