#include "common/landmarks/alignment.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "common/vision/camera_motion.h"
#include "common/vision/image_io.h"
#include "common/vision/region.h"

namespace koalition {

namespace {

cv::Mat1f Evened(const cv::Mat& grey) {
  cv::Mat1f detail;
  cv::Mat1f local;
  grey.convertTo(local, CV_32F);
  cv::GaussianBlur(local, detail, {3, 3}, 0);
  cv::blur(detail, local, {9, 9});
  detail -= local;
  cv::blur(detail.mul(detail), local, {9, 9});
  cv::sqrt(local + 30, local);
  return detail / local;
}

}  // namespace

Scene::Scene(const cv::Mat& picture) {
  cv::buildPyramid(picture, colours_, 4);
  for (const cv::Mat& colour : colours_) greys_.push_back(Grey(colour));
  const cv::Mat3b small = colours_[2];
  colourless_ = std::all_of(small.begin(), small.end(),
                            [](cv::Vec3i bgr) { return std::abs(bgr[0] - bgr[1]) + std::abs(bgr[2] - bgr[1]) <= 4; });
}

cv::Mat Scene::Warp(const cv::Matx33d& to_scene, cv::Size size, bool colour) const {
  const cv::Point2d middle = cv::Point(size / 2);
  const cv::Point2d at = Moved(to_scene, middle);
  const double area =
      (Moved(to_scene, middle + cv::Point2d(1, 0)) - at).cross(Moved(to_scene, middle + cv::Point2d(0, 1)) - at);
  const int level = std::clamp(cvFloor(std::log2(std::max(1.0, area)) / 2), 0, 4);
  const double scale = 1.0 / (1 << level);
  cv::Mat warped;
  cv::warpPerspective((colour ? colours_ : greys_)[level], warped, cv::Matx33d::diag({scale, scale, 1}) * to_scene,
                      size, cv::INTER_LINEAR | cv::WARP_INVERSE_MAP);
  return warped;
}

Level::Level(const Cutout& cutout, double area) {
  constexpr int kMaxPoints = 700;
  const double scale = std::sqrt(area / static_cast<double>(cutout.mask.total()));
  const cv::Size size(cvRound(cutout.mask.cols * scale), cvRound(cutout.mask.rows * scale));
  cv::resize(cutout.picture, picture, size, 0, 0, scale < 1 ? cv::INTER_AREA : cv::INTER_LINEAR);
  cv::resize(cutout.mask, mask, size, 0, 0, cv::INTER_NEAREST);
  to_cutout = Scaling(size, cutout.mask.size());
  const auto unit = static_cast<float>(std::sqrt(area) / 2);
  from_unit = Shift(cv::Point(size / 2)) * cv::Matx33d::diag({unit, unit, 1});

  // The steepest pixel of each small block.
  const cv::Mat1f even = Evened(Grey(picture));
  const int block = std::max(2, cvRound(std::sqrt(area / kMaxPoints)));
  const auto gradient = [&](cv::Point at) {
    return cv::Point2f(even(at.y, at.x + 1) - even(at.y, at.x - 1), even(at.y + 1, at.x) - even(at.y - 1, at.x)) / 2;
  };
  for (int y = 1; y + block < size.height; y += block) {
    for (int x = 1; x + block < size.width; x += block) {
      cv::Point best(x, y);
      for (int i = 1; i < block * block; ++i) {
        if (const cv::Point at(x + i % block, y + i / block); cv::norm(gradient(at)) > cv::norm(gradient(best)))
          best = at;
      }
      if (mask(best) == 0 || cv::norm(gradient(best)) < 0.2) continue;
      const cv::Point2f g = gradient(best) * unit;
      const cv::Point2f p = cv::Point2f(best - cv::Point(size / 2)) / unit;
      points.push_back(
          {p, even(best), {g.x * p.x, g.x * p.y, g.x, g.y * p.x, g.y * p.y, g.y, -g.dot(p) * p.x, -g.dot(p) * p.y}});
    }
  }
}

cv::Matx33d Level::Align(const Scene& scene, const cv::Matx33d& homography, bool perspective) const {
  constexpr int kMargin = 6;
  const cv::Matx33d to_scene = homography * to_cutout * Shift({-kMargin, -kMargin});
  const cv::Mat1f even = Evened(scene.Warp(to_scene, picture.size() + cv::Size(2 * kMargin, 2 * kMargin), false));
  const cv::Rect2f inside(0, 0, static_cast<float>(even.cols - 1), static_cast<float>(even.rows - 1));
  cv::Matx33d warp = Shift({kMargin, kMargin}) * from_unit;
  for (int round = 0; round < 8; ++round) {
    const cv::Matx33f map = warp;
    cv::Matx<float, 8, 8> normal;
    cv::Vec<float, 8> gradient;
    for (const Point& point : points) {
      const cv::Vec3f ray = map * cv::Vec3f(point.at.x, point.at.y, 1);
      const cv::Point2f at(ray[0] / ray[2], ray[1] / ray[2]);
      if (!inside.contains(at)) continue;
      const cv::Point corner(static_cast<int>(at.x), static_cast<int>(at.y));
      const cv::Point2f part = at - cv::Point2f(corner);
      const auto along = [&](const float* row) { return row[corner.x] + part.x * (row[corner.x + 1] - row[corner.x]); };
      const float miss = along(even[corner.y]) * (1 - part.y) + along(even[corner.y + 1]) * part.y - point.value;
      const float weight = 1 / (1 + 2 * miss * miss);
      for (int i = 0; i < 8; ++i) {
        const float weighted = weight * point.slope[i];
        gradient[i] += weighted * miss;
        for (int j = 0; j < 8; ++j) normal(i, j) += weighted * point.slope[j];
      }
    }
    for (int i = 0; i < 8; ++i) normal(i, i) += i < 6 || perspective ? 100 : 1e9F;
    // Whatever does not match makes a step too short.
    const cv::Vec<float, 8> p = normal.solve(gradient, cv::DECOMP_CHOLESKY) * 1.5F;
    warp = warp * cv::Matx33d(1 + p[0], p[1], p[2], p[3], 1 + p[4], p[5], p[6], p[7], 1).inv();
    if (cv::norm(p) * from_unit(0, 0) < 0.08) break;
  }
  return to_scene * warp * (to_cutout * from_unit).inv();
}

}  // namespace koalition
