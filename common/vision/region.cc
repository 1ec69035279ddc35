#include "common/vision/region.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace koalition {

std::vector<Region> FindRegions(const cv::Mat& foreground, int min_area) {
  std::vector<std::vector<cv::Point>> outlines;
  std::vector<cv::Vec4i> nesting;
  cv::findContours(foreground, outlines, nesting, cv::RETR_CCOMP, cv::CHAIN_APPROX_SIMPLE);
  const cv::Rect inner(1, 1, foreground.cols - 2, foreground.rows - 2);
  std::vector<Region> regions;
  for (int i = 0; i < outlines.size(); ++i) {
    Region region{.box = cv::boundingRect(outlines[i])};
    const bool hole = nesting[i][3] >= 0;
    if (hole || region.box.area() < min_area) continue;
    region.mask = cv::Mat::zeros(region.box.size(), CV_8U);
    cv::drawContours(region.mask, outlines, i, 255, cv::FILLED, cv::LINE_8, nesting, 1, -region.box.tl());
    region.area = cv::countNonZero(region.mask);
    region.cut_by_edge = (region.box & inner) != region.box;
    if (region.area >= min_area) regions.push_back(std::move(region));
  }
  std::ranges::stable_sort(regions, std::greater(), &Region::area);
  return regions;
}

int MinObjectArea(cv::Size size) { return std::max(64, size.area() * 6 / 1000); }

std::vector<cv::Point> Outline(const Region& region) {
  std::vector<std::vector<cv::Point>> outlines;
  cv::findContours(region.mask, outlines, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_NONE, region.box.tl());
  return std::ranges::max(outlines, {}, &std::vector<cv::Point>::size);
}

double Solidity(const Region& region) {
  std::vector<cv::Point> hull;
  cv::convexHull(Outline(region), hull);
  return std::min(1.0, region.area / std::max(1.0, cv::contourArea(hull)));
}

double Covered(const cv::Rect2d& box, const cv::Rect2d& other) { return (box & other).area() / box.area(); }

cv::Mat Morph(const cv::Mat& image, int operation, int diameter) {
  cv::Mat result;
  cv::morphologyEx(image, result, operation, cv::getStructuringElement(cv::MORPH_ELLIPSE, {diameter, diameter}));
  return result;
}

cv::Mat ConnectedTo(const cv::Mat& mask, const cv::Mat& seeds) {
  constexpr int kReached = 1;
  cv::Mat marks = mask.clone();
  for (int y = 0; y < mask.rows; ++y) {
    const uchar* seed = seeds.ptr(y);
    const uchar* mark = marks.ptr(y);
    for (int x = 0; x < mask.cols; ++x) {
      if (seed[x] != 0 && mark[x] == 255) cv::floodFill(marks, {x, y}, kReached);
    }
  }
  return marks == kReached;
}

}  // namespace koalition
