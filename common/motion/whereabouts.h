#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/motion/pose.h"

namespace koalition {

// Where a robot was, and where it saw an object.
struct Whereabouts {
  std::string frame;  // The frame of reference. Positions in different ones are unrelated.
  Pose robot;
  std::optional<Point> object;
  double drift_meters = 0;  // How far the robot's idea of its position may have strayed since it started.
  uint32_t run = 0;         // Within one run, only the drift between two moments counts.
};

enum class Closeness {
  kUnknown,    // Other frames, no positions, too much drift, or a robot that has not moved.
  kSameSpot,   // Seen from two places, and as near to each other as the errors allow.
  kElsewhere,  // Much farther apart than the errors allow.
};

// What positions say about two sightings.
Closeness CompareSpots(const Whereabouts& a, const Whereabouts& b);

}  // namespace koalition
