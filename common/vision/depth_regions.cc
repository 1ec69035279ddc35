#include "common/vision/depth_regions.h"

#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "common/base/random.h"

namespace koalition {
namespace {

constexpr int kMaxPlanes = 6;
constexpr double kMinPlaneShare = 0.06;
constexpr float kMaxRangeMeters = 4;

// Inverse depth, in 1/m, is plane . (x, y, 1), with x and y in pixels.
using Plane = cv::Vec3f;

// How far a reading lies before the plane, in units of the sensor's error. That grows with the square of the range.
float Relief(const Plane& plane, const cv::Vec3f& reading) {
  const float inverse = reading[2];
  return (inverse - plane.dot({reading[0], reading[1], 1})) / (0.005F + 0.012F * inverse * inverse);
}

bool OnPlane(const Plane& plane, const cv::Vec3f& reading) { return std::abs(Relief(plane, reading)) < 1; }

Plane FitPlane(const std::vector<cv::Vec3f>& readings) {
  cv::Matx33d normal;
  cv::Vec3d moments;
  for (const cv::Vec3f& reading : readings) {
    const cv::Vec3d terms(reading[0], reading[1], 1);
    normal += terms * terms.t();
    moments += terms * reading[2];
  }
  return normal.solve(moments, cv::DECOMP_LU);
}

// RANSAC, largest plane first.
std::vector<Plane> LargePlanes(std::vector<cv::Vec3f> readings, double min_count) {
  SeededRandom random(1);
  std::vector<Plane> planes;
  while (planes.size() < kMaxPlanes && static_cast<double>(readings.size()) > min_count) {
    std::vector<cv::Vec3f> best;
    for (int trial = 0; trial < 80; ++trial) {
      const auto pick = [&] { return readings[random.Below(readings.size())]; };
      const Plane plane = FitPlane({pick(), pick(), pick()});
      const auto on = [&](const cv::Vec3f& reading) { return OnPlane(plane, reading); };
      if (std::ranges::count_if(readings, on) <= best.size()) continue;
      best.clear();
      std::ranges::copy_if(readings, std::back_inserter(best), on);
    }
    if (static_cast<double>(best.size()) < min_count) break;
    planes.push_back(FitPlane(best));
    std::erase_if(readings, [&](const cv::Vec3f& reading) { return OnPlane(planes.back(), reading); });
  }
  return planes;
}

cv::Mat OnPlane(const Plane& plane, const cv::Mat& inverse) {
  cv::Mat on(inverse.size(), CV_8U);
  for (int y = 0; y < inverse.rows; ++y) {
    for (int x = 0; x < inverse.cols; ++x) {
      const cv::Vec3f reading(static_cast<float>(x), static_cast<float>(y), inverse.at<float>(y, x));
      on.at<uchar>(y, x) = reading[2] > 0 && OnPlane(plane, reading) ? 255 : 0;
    }
  }
  return on;
}

// An object is nearer than most of what surrounds it. A doorway or the gap between two chairs is farther.
bool StandsForward(const Region& region, const cv::Mat& inverse) {
  int nearer = 0;
  int farther = 0;
  const cv::Point2d centre = (region.box.tl() + region.box.br()) / 2;
  for (const cv::Point point : Outline(region)) {
    const cv::Point2d outward = cv::Point2d(point) - centre;
    const cv::Point beyond = cv::Point2d(point) + outward * (5 / (cv::norm(outward) + 1));
    if (!cv::Rect({}, inverse.size()).contains(beyond) || inverse.at<float>(beyond) == 0) continue;
    const float ratio = inverse.at<float>(point) / inverse.at<float>(beyond);
    nearer += ratio > 1.015F ? 1 : 0;
    farther += ratio < 0.93F ? 1 : 0;
  }
  return nearer > 10 && nearer > 6 * farther;
}

}  // namespace

std::vector<Region> DepthRegions(const cv::Mat& depth) {
  constexpr int kStride = 6;
  cv::Mat inverse;
  cv::divide(1000, depth, inverse, CV_32F);
  inverse.setTo(0, depth == 0);
  std::vector<cv::Vec3f> readings;
  for (int y = 0; y < depth.rows; y += kStride) {
    for (int x = 0; x < depth.cols; x += kStride) {
      if (inverse.at<float>(y, x) > 0) readings.emplace_back(x, y, inverse.at<float>(y, x));
    }
  }
  const double min_area = kMinPlaneShare * static_cast<double>(depth.total());
  cv::Mat rest = inverse > 1 / kMaxRangeMeters;
  for (const Plane& plane : LargePlanes(readings, min_area / (kStride * kStride))) {
    // A plane also slices through objects, and a box's face is a plane. A surface is wide, or runs out of sight.
    for (const Region& piece : FindRegions(Morph(OnPlane(plane, inverse), cv::MORPH_OPEN, 5), 200)) {
      if (piece.cut_by_edge || piece.box.width > depth.cols / 2) rest(piece.box).setTo(0, piece.mask);
    }
  }
  // Cut along jumps in depth, on their far side, so that an object parts from what is behind it.
  rest.setTo(0, Morph(inverse, cv::MORPH_DILATE, 5) > inverse * 1.08);
  std::vector<Region> regions = FindRegions(Morph(rest, cv::MORPH_OPEN, 5), MinObjectArea(depth.size()));
  std::erase_if(regions,
                [&](const Region& region) { return Solidity(region) < 0.6 || !StandsForward(region, inverse); });
  return regions;
}

}  // namespace koalition
