#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/base/files.h"
#include "robot_agent/frame_source.h"

namespace koalition {

// The .mcap or .db3 file itself, or those in a bag's folder in order. Empty for anything else.
std::vector<Path> BagFiles(const Path& path);

// With no `topic`, the bag must have only one of images.
absl::StatusOr<std::unique_ptr<FrameSource>> OpenBag(std::vector<Path> files, const std::string& topic);

}  // namespace koalition
