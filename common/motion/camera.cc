#include "common/motion/camera.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <opencv2/calib3d.hpp>
#include <optional>
#include <string>

#include "common/motion/yaml_file.h"

namespace koalition {
namespace {

// The median over the region, in metres; 0 if it has no readings.
double DepthOf(const Region& region, cv::Size size, const cv::Mat& depth) {
  std::vector<uint16_t> readings;
  for (int y = 0; !depth.empty() && y < region.box.height; y += 2) {
    const auto* row = depth.ptr<uint16_t>((region.box.y + y) * depth.rows / size.height);
    for (int x = 0; x < region.box.width; x += 2) {
      const uint16_t reading = row[(region.box.x + x) * depth.cols / size.width];
      if (reading != 0 && region.mask.at<uchar>(y, x) != 0) readings.push_back(reading);
    }
  }
  if (readings.empty()) return 0;
  std::ranges::nth_element(readings, readings.begin() + std::ssize(readings) / 2);
  return readings[readings.size() / 2] / 1000.0;
}

}  // namespace

absl::StatusOr<Camera> Camera::FromFieldOfView(double horizontal_degrees) {
  RETURN_IF_ERROR(Require(horizontal_degrees >= 10 && horizontal_degrees <= 150,
                          "the field of view must be from 10 to 150 degrees"));
  return Camera{.focal = cv::Vec2d::all(0.5 / std::tan(Radians(horizontal_degrees) / 2))};
}

absl::StatusOr<Camera> Camera::FromRosCalibration(const Path& path) {
  Camera camera;
  RETURN_IF_ERROR(ReadYaml(path, [&](const YAML::Node& root) {
    RETURN_IF_ERROR(RequireKeys(root, {"image_width", "image_height", "camera_matrix"}));
    RETURN_IF_ERROR(RequireKeys(root["camera_matrix"], {"data"}));
    const auto width = root["image_width"].as<double>();
    const auto height = root["image_height"].as<double>();
    const auto k = root["camera_matrix"]["data"].as<std::vector<double>>();
    RETURN_IF_ERROR(Require(k.size() == 9 && cv::checkRange(k) && k[0] > 0 && k[4] > 0 && width > 0 && height > 0,
                            "camera_matrix is not that of a calibrated camera"));
    camera.focal = {k[0] / width, k[4] / width};
    camera.centre = cv::Point2d(k[2] - (width - 1) / 2, k[5] - (height - 1) / 2) / width;
    const auto model = root["distortion_model"].as<std::string>("plumb_bob");
    RETURN_IF_ERROR(Require(model == "plumb_bob" || model == "rational_polynomial", "the distortion model '", model,
                            "' is not plumb_bob or rational_polynomial"));
    if (const YAML::Node lens = root["distortion_coefficients"])
      camera.distortion = lens["data"].as<std::vector<double>>();
    const size_t count = camera.distortion.size();
    return Require((count == 0 || count == 4 || count == 5 || count == 8) && cv::checkRange(camera.distortion),
                   "there must be 4, 5 or 8 distortion coefficients");
  }));
  return camera;
}

absl::Status Camera::Mount(double meters, double tilt_degrees) {
  height_meters = meters;
  tilt = Radians(tilt_degrees);
  return Require(meters >= 0.02 && meters <= 3 && std::abs(tilt_degrees) <= 60,
                 "the camera must be from 0.02 to 3 metres high, and tilted by at most 60 degrees");
}

std::vector<cv::Point2d> Camera::Rays(const std::vector<cv::Point2d>& pixels, cv::Size size) const {
  const double width = size.width;
  const cv::Matx33d matrix(focal[0] * width, 0, (width - 1) / 2 + centre.x * width, 0, focal[1] * width,
                           (size.height - 1.0) / 2 + centre.y * width, 0, 0, 1);
  std::vector<cv::Point2d> rays;
  cv::undistortPoints(pixels, rays, matrix, distortion);
  return rays;
}

std::optional<Point> Locate(const Camera& camera, const Region& region, cv::Size size, const cv::Mat& depth) {
  constexpr double kMaxRangeMeters = 6;
  const cv::Rect2d box = region.box;
  const double middle = box.x + (box.width - 1) / 2;
  const std::vector<cv::Point2d> rays =
      camera.Rays({{middle, box.y + box.height / 2}, {middle, box.br().y - 0.5}}, size);
  double range = DepthOf(region, size, depth);
  const cv::Point2d ray = rays[range > 0 ? 0 : 1];
  if (range == 0) range = camera.height_meters / (camera.height_meters - camera.Reach(ray, 1).z);
  if (!(range > 0 && range < kMaxRangeMeters)) return std::nullopt;
  // What shows is the near side of something about as deep as it is wide.
  const cv::Point3d point = camera.Reach(ray, range * (1 + 0.35 * box.width / size.width / camera.focal[0]));
  return Point(point.x, point.y);
}

}  // namespace koalition
