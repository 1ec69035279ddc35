#pragma once

#include <opencv2/core.hpp>
#include <string>
#include <vector>

#include "common/base/random.h"
#include "common/motion/pose.h"

namespace koalition {

// A picture on a wall, to serve as a landmark.
struct Poster {
  static constexpr double kWidthMeters = 0.5;
  static constexpr double kBottomMeters = 0.1;

  Poster(const Pose& pose, int number, SeededRandom& random);

  Pose pose;  // It faces away from its wall.
  std::string name;
  std::vector<cv::Mat3b> sizes;  // Each half the one before.
};

}  // namespace koalition
