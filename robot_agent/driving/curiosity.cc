#include "robot_agent/driving/curiosity.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

namespace koalition {

void Curiosity::Notice(Point object, double range_meters, bool recognised) {
  constexpr size_t kMaxSpots = 2000;
  auto spot = std::ranges::min_element(spots_, {}, [&](const Spot& each) { return Length(each.at - object); });
  if (spot == spots_.end() || Length(spot->at - object) > kSameSpotMeters) {
    if (spots_.size() == kMaxSpots) spots_.pop_front();
    spot = spots_.insert(spots_.end(), {object});
  }
  spot->at += (object - spot->at) * 0.5;
  ++spot->frames;
  spot->settled |= recognised && range_meters < kNearMeters;
}

void Curiosity::Review(const std::function<bool(Point)>& known) {
  for (Spot& spot : spots_) spot.settled = spot.settled || known(spot.at);
}

std::optional<Point> Curiosity::Next(Point from, const std::vector<Teammate>& teammates) const {
  std::optional<Point> nearest;
  for (const Spot& spot : spots_) {
    if (spot.settled || spot.frames < 2) continue;
    const bool taken =
        std::ranges::any_of(teammates, [&](const Teammate& other) { return Length(other.goal - spot.at) < 0.7; });
    if (!taken && (!nearest || Length(spot.at - from) < Length(*nearest - from))) nearest = spot.at;
  }
  return nearest;
}

bool Curiosity::IsUnknown(Point object) const {
  return std::ranges::any_of(
      spots_, [&](const Spot& spot) { return !spot.settled && Length(spot.at - object) < kSameSpotMeters; });
}

void Curiosity::Settle(Point object) {
  for (Spot& spot : spots_) spot.settled |= Length(spot.at - object) < kSameSpotMeters;
}

}  // namespace koalition
