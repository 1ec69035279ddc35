#pragma once

#include "common/motion/floor_scan.h"
#include "common/motion/pose.h"

namespace koalition {

// A heading that does not drift, in a building whose walls mostly meet at right angles. It learns their direction from
// the first walls that it sees. Walls that run any other way are passed over.
class WallCompass {
 public:
  // What to add to `heading`, so that the scan's straight walls lie nearer to that direction.
  double Correction(const Scan& scan, double heading);

 private:
  Point sum_;  // Of the first walls' directions, times four.
  int walls_ = 0;
};

}  // namespace koalition
