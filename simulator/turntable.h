#pragma once

#include <vector>

#include "common/base/random.h"
#include "robot_agent/frame_source.h"
#include "simulator/drawn_object.h"

namespace koalition {

// One robot's optics: its gain, colour cast, distance and noise.
class DrawnCamera {
 public:
  explicit DrawnCamera(uint64_t seed);

  // What this camera records of a scene.
  cv::Mat Capture(const cv::Mat& scene);

  // A 320x240 picture of an object on a dark cloth, or of the cloth alone for null. `across` runs from -1 to 1.
  cv::Mat Shoot(const DrawnObject* object, double azimuth_degrees, double across = 0);

 private:
  SeededRandom random_;
  cv::Scalar gain_;
  double size_ = 0;
  cv::Mat noise_;
};

// A robot's pass by one object.
struct Pass {
  uint64_t object_seed = 0;
  double from_degrees = 0;
  double arc_degrees = 150;
};

// The recording of some passes, one after another, with empty frames between them.
std::unique_ptr<FrameSource> MakeTurntableSource(uint64_t camera_seed, const std::vector<Pass>& passes);

}  // namespace koalition
