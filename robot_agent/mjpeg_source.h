#pragma once

#include "robot_agent/frame_source.h"

namespace koalition {

// Reads JPEG pictures, one after another, from a descriptor that it does not own. Whatever lies between them, such as
// HTTP's multipart headers, is skipped.
std::unique_ptr<FrameSource> MakeMjpegSource(int descriptor, double frames_per_second);

}  // namespace koalition
