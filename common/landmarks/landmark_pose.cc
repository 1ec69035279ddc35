#include "common/landmarks/landmark_pose.h"

#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "common/vision/camera_motion.h"

namespace koalition {

namespace {

// Points on the floor under the landmark, each with how far across it is, from -0.5 to 0.5.
using Feet = std::vector<std::pair<double, Point>>;

cv::Point2d PixelOf(const Sight& sight, double across, double down) {
  const cv::Size size = sight.view->cutout.mask.size();
  return Moved(sight.homography, {(across + 0.5) * size.width - 0.5, (down + 0.5) * size.height - 0.5});
}

Feet FeetByDepth(const Camera& camera, const Sight& sight, cv::Size size, const cv::Mat& depth) {
  Feet feet;
  for (int i = 0; i < 81; ++i) {
    const cv::Point2d place = cv::Point2d(cv::Point(i % 9 - 4, i / 9 - 4)) / 10;
    const cv::Point pixel = Moved(Scaling(size, depth.size()), PixelOf(sight, place.x, place.y));
    if (!cv::Rect({}, depth.size()).contains(pixel) || depth.at<uint16_t>(pixel) == 0) continue;
    const cv::Point3d point = camera.Reach(camera.Rays({pixel}, depth.size())[0], depth.at<uint16_t>(pixel) / 1000.0);
    feet.emplace_back(place.x, Point(point.x, point.y));
  }
  return feet;
}

// Each upright edge is as far away as its known height makes it.
Feet FeetByWidth(const Camera& camera, const Sight& sight, cv::Size size) {
  const double height = sight.view->width_meters / cv::Size2d(sight.view->cutout.mask.size()).aspectRatio();
  Feet feet;
  for (const double across : {-0.5, 0.5}) {
    const std::vector<cv::Point2d> rays =
        camera.Rays({PixelOf(sight, across, -0.5), PixelOf(sight, across, 0.5)}, size);
    const auto slope = [&](cv::Point3d point) {
      return (point.z - camera.height_meters) / std::hypot(point.x, point.y);
    };
    const cv::Point3d top = camera.Reach(rays[0], 1);
    const double rise = slope(top) - slope(camera.Reach(rays[1], 1));
    if (rise > 0) feet.emplace_back(across, Direction(std::atan2(top.y, top.x)) * height / rise);
  }
  return feet;
}

}  // namespace

// Fits a line, and again without whatever stands before it.
std::optional<Pose> LocateLandmark(const Camera& camera, const Sight& sight, cv::Size size, const cv::Mat& depth) {
  Feet feet = !depth.empty()                 ? FeetByDepth(camera, sight, size, depth)
              : sight.view->width_meters > 0 ? FeetByWidth(camera, sight, size)
                                             : Feet();
  std::optional<Pose> pose;
  for (const double tolerance_meters : {0.25, 0.08, 0.04, 0.04}) {
    double across = 0;
    Point middle;
    for (const auto& foot : feet)
      across += foot.first / std::ssize(feet), middle += foot.second / static_cast<double>(feet.size());
    double spread = 0;
    Point along;
    for (const auto& [own, at] : feet)
      spread += (own - across) * (own - across), along += (at - middle) * (own - across);
    if (feet.size() < (depth.empty() ? 2 : 40) || spread < 0.3) return std::nullopt;
    along /= spread;
    pose = {middle - along * across, Wrapped(Bearing(along) - kPi / 2)};
    std::erase_if(
        feet, [&](const auto& foot) { return Length(pose->at + along * foot.first - foot.second) > tolerance_meters; });
  }
  return pose;
}

}  // namespace koalition
