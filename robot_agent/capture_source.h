#pragma once

#include "robot_agent/frame_source.h"

namespace koalition {

enum class Capture { kVideo, kDevice, kStream };

// A source on OpenCV's VideoCapture. It ends when the video does, or when the camera is lost.
absl::StatusOr<std::unique_ptr<FrameSource>> OpenCapture(const std::string& source, Capture kind);

// A URL as it may appear in logs and in `status`.
std::string WithoutPassword(const std::string& url);

}  // namespace koalition
