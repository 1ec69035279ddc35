#pragma once

#include <optional>

#include "common/landmarks/landmark.h"
#include "common/motion/camera.h"

namespace koalition {

// Where an upright, flat landmark is, in the robot's coordinates, and which way it faces. It needs `depth`, or else the
// landmark's width. `size` is that of the picture in which it was sighted.
std::optional<Pose> LocateLandmark(const Camera& camera, const Sight& sight, cv::Size size, const cv::Mat& depth);

}  // namespace koalition
