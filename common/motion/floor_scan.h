#pragma once

#include <utility>
#include <vector>

#include "common/motion/camera.h"

namespace koalition {

// What one frame shows of the floor, as rays from the robot, in its coordinates.
struct Scan {
  struct Ray {
    Point end;
    bool hit = false;  // It ends on an obstacle, and not merely where the view does.
  };
  std::vector<Ray> rays;
  bool measured = false;  // From depth. Otherwise the rays only say where the camera points.
};

// Turns depth pictures into scans. A mount that is a few degrees off would lift the far floor into a wall, so it
// measures the tilt from the floor itself.
class FloorScanner {
 public:
  explicit FloorScanner(Camera camera) : camera_(std::move(camera)), told_tilt_(camera_.tilt) {}

  // `depth` is 16-bit millimetres, or empty.
  Scan See(const cv::Mat& depth);

  // With the tilt as measured.
  const Camera& camera() const { return camera_; }

 private:
  void Sample(const cv::Mat& depth);
  void MeasureTilt();

  Camera camera_;
  const double told_tilt_;
  int tilt_measurements_ = 0;
  cv::Size size_;
  std::vector<cv::Point2d> pixels_;  // A coarse grid, column by column.
  std::vector<cv::Point2d> rays_;
  std::vector<double> depths_;
};

}  // namespace koalition
