#pragma once

#include "common/motion/floor_map.h"

namespace koalition {

// Corrects odometry: the pose near `predicted` from which the scan's hits lie on the map's walls. Along a direction
// that the walls leave open, as down a bare corridor, the prediction stands. `step` is the motion since the previous
// scan, which says how wrong the prediction can be.
Pose MatchScan(const FloorMap& map, const Scan& scan, const Pose& predicted, const Pose& step);

}  // namespace koalition
