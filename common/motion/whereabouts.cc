#include "common/motion/whereabouts.h"

#include <algorithm>

namespace koalition {

Closeness CompareSpots(const Whereabouts& a, const Whereabouts& b) {
  constexpr double kSightErrorMeters = 0.35;
  constexpr double kWidestSpotMeters = 0.9;
  if (a.frame != b.frame || !a.object || !b.object) return Closeness::kUnknown;
  const double drift = a.run == b.run ? std::abs(a.drift_meters - b.drift_meters) : a.drift_meters + b.drift_meters;
  const double error = kSightErrorMeters + drift;
  const double gap = Length(*a.object - *b.object);
  if (gap > 1.5 * error + 0.3) return Closeness::kElsewhere;
  // People show a parked robot one thing after another, all in the same spot.
  const bool moved = Length(a.robot.at - b.robot.at) > 0.1;
  return moved && gap < std::min(error, kWidestSpotMeters) ? Closeness::kSameSpot : Closeness::kUnknown;
}

}  // namespace koalition
