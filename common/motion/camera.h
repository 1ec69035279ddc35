#pragma once

#include <cmath>
#include <opencv2/core.hpp>
#include <optional>
#include <vector>

#include "common/base/files.h"
#include "common/motion/pose.h"
#include "common/vision/region.h"

namespace koalition {

// A camera that looks ahead from above the middle of a robot's axle.
struct Camera {
  // In picture widths, so that they hold at any resolution. The centre is measured from the middle of the picture.
  cv::Vec2d focal;
  cv::Point2d centre;
  std::vector<double> distortion;  // OpenCV's coefficients; may be empty.
  double height_meters = 0;
  double tilt = 0;  // Downwards.

  static absl::StatusOr<Camera> FromFieldOfView(double horizontal_degrees);
  // Reads the YAML that ROS's camera_calibration writes. It has no height or tilt.
  static absl::StatusOr<Camera> FromRosCalibration(const Path& path);
  absl::Status Mount(double meters, double tilt_degrees);

  double HalfFieldOfView() const { return std::atan(0.5 / focal[0]); }

  // Where each pixel's ray is at a depth of 1: x to the right, y down.
  std::vector<cv::Point2d> Rays(const std::vector<cv::Point2d>& pixels, cv::Size size) const;

  // The point at `depth` along a ray: ahead of the robot, to its left, and above the floor.
  cv::Point3d Reach(cv::Point2d ray, double depth) const {
    const double sine = std::sin(tilt);
    const double cosine = std::cos(tilt);
    return {depth * (cosine - ray.y * sine), -depth * ray.x, height_meters - depth * (sine + ray.y * cosine)};
  }
};

// The middle of an object's footprint, in the robot's coordinates: from `depth` if there is any, and otherwise from
// where it meets the floor. `region` is in a picture of `size`. Nothing if it is too near the horizon to tell.
std::optional<Point> Locate(const Camera& camera, const Region& region, cv::Size size, const cv::Mat& depth);

}  // namespace koalition
