#include "common/motion/floor_scan.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

namespace koalition {
namespace {

constexpr int kColumns = 64;
constexpr int kRows = 60;
constexpr double kRangeMeters = 4;
constexpr double kUnmeasuredRangeMeters = 1.5;

}  // namespace

void FloorScanner::Sample(const cv::Mat& depth) {
  if (std::exchange(size_, depth.size()) != depth.size()) {
    pixels_.clear();
    for (int i = 0; i < kColumns * kRows; ++i)
      pixels_.emplace_back(cv::Point((2 * (i / kRows) + 1) * depth.cols / (2 * kColumns),
                                     (2 * (i % kRows) + 1) * depth.rows / (2 * kRows)));
    rays_ = camera_.Rays(pixels_, size_);
  }
  depths_.clear();
  for (const cv::Point pixel : pixels_) depths_.push_back(depth.at<uint16_t>(pixel) / 1000.0);
}

// Each reading votes for the tilt that would put it on the floor.
void FloorScanner::MeasureTilt() {
  constexpr int kBins = 40;
  constexpr double kBin = Radians(0.4);
  std::array<int, kBins> votes{};
  std::array<double, kBins> sums{};
  for (size_t i = 0; i < rays_.size(); i += 7) {
    const double y = rays_[i].y;
    if (depths_[i] <= camera_.height_meters) continue;
    const double tilt = std::asin(camera_.height_meters / (depths_[i] * std::sqrt(1 + y * y))) - std::atan(y);
    const int bin = cvFloor((tilt - told_tilt_) / kBin) + kBins / 2;
    if (bin >= 0 && bin < kBins) ++votes[bin], sums[bin] += tilt;
  }
  const int best = std::clamp<int>(std::ranges::max_element(votes) - votes.begin(), 1, kBins - 2);
  const int count = votes[best - 1] + votes[best] + votes[best + 1];
  if (count < rays_.size() / 7 / 6) return;
  tilt_measurements_ = std::min(10, tilt_measurements_ + 1);
  camera_.tilt += ((sums[best - 1] + sums[best] + sums[best + 1]) / count - camera_.tilt) / tilt_measurements_;
}

Scan FloorScanner::See(const cv::Mat& depth) {
  Scan scan{.measured = !depth.empty()};
  if (depth.empty()) {
    for (int i = -16; i <= 16; ++i)
      scan.rays.push_back({Direction(camera_.HalfFieldOfView() * i / 16) * kUnmeasuredRangeMeters});
    return scan;
  }
  Sample(depth);
  MeasureTilt();
  const double headroom = camera_.height_meters + 0.2;
  std::vector<Point> obstacles;
  for (int column = 0; column < kColumns; ++column) {
    obstacles.clear();
    Point farthest;
    for (int i = column * kRows; i < (column + 1) * kRows; ++i) {
      if (depths_[i] == 0) continue;
      const cv::Point3d point = camera_.Reach(rays_[i], depths_[i]);
      if (point.z > headroom) continue;
      if (point.z > 0.03 + 0.012 * depths_[i]) obstacles.emplace_back(point.x, point.y);
      if (point.x > farthest.x) farthest = {point.x, point.y};
    }
    if (farthest.x == 0) continue;
    Scan::Ray ray{farthest, !obstacles.empty()};
    if (ray.hit) {
      // The mean of the nearest surface, because its nearest reading is the one with the most noise.
      const double nearest = std::ranges::min(obstacles, {}, &Point::x).x;
      std::erase_if(obstacles, [&](Point point) { return point.x > nearest + 0.03 + 0.012 * nearest * nearest; });
      ray.end = {};
      for (const Point point : obstacles) ray.end += point / static_cast<double>(obstacles.size());
    }
    if (const double range = Length(ray.end); range > kRangeMeters) ray = {ray.end * (kRangeMeters / range)};
    scan.rays.push_back(ray);
  }
  return scan;
}

}  // namespace koalition
