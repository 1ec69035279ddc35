#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "robot_agent/driving/behaviour.h"

namespace koalition {

// A look from farther than this shows too little to learn or to trust.
inline constexpr double kNearMeters = 1.5;

// Remembers where the robot has seen objects, and which of them it does not know yet.
class Curiosity {
 public:
  static constexpr double kSameSpotMeters = 0.45;

  // `recognised` settles it only from near.
  void Notice(Point object, double range_meters, bool recognised);

  // Settles the spots for which `known` holds.
  void Review(const std::function<bool(Point)>& known);

  // The nearest unknown object that no teammate is looking at.
  std::optional<Point> Next(Point from, const std::vector<Teammate>& teammates) const;

  bool IsUnknown(Point object) const;
  void Settle(Point object);

 private:
  struct Spot {
    Point at;
    int frames = 0;
    bool settled = false;
  };

  std::deque<Spot> spots_;
};

}  // namespace koalition
