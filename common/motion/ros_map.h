#pragma once

#include <opencv2/core.hpp>

#include "common/base/files.h"
#include "common/motion/pose.h"

namespace koalition {

// A map in the format of ROS's map_server.
struct RosMap {
  cv::Mat free;  // 255 where the floor is known to be free. Row 0 is the bottom.
  double cell_meters = 0;
  Pose origin;  // Of the lower left corner.
};

absl::StatusOr<RosMap> ReadRosMap(const Path& yaml);

}  // namespace koalition
