#include "robot_agent/driving/inspection.h"

#include <optional>
#include <string>
#include <vector>

namespace koalition {
namespace {

constexpr int kSides = 4;
constexpr double kViewMeters = 0.85;
constexpr double kDwellSeconds = 0.9;

}  // namespace

void Inspection::Correct(Point object) {
  object_ += (object - object_) * 0.5;
  found_ |= facing_seconds_.has_value();
}

std::vector<Point> Inspection::WayToSide(const Situation& situation, const Planner& planner) const {
  const double side = first_side_ + 2 * kPi * side_ / kSides;
  for (const double degrees : {0, 15, -15, 30, -30}) {
    for (const double range : {kViewMeters, 0.7}) {
      const Point direction = Direction(side + Radians(degrees));
      bool in_sight = planner.Fits(object_ + direction * range);
      for (const double along : {0.4, 0.5, 0.6}) in_sight &= planner.Clearance(object_ + direction * along) > 0.05;
      if (!in_sight) continue;
      const std::vector<Point> way = planner.Route(situation.pose.at, object_ + direction * range, 0.12);
      // A long way round leads to the other side of a wall.
      if (!way.empty() && (side_ == 0 || way.size() < 35)) return way;
    }
  }
  return {};
}

void Inspection::NextSide() {
  ++side_;
  found_ = false;
  navigator_ = {};
  arrived_seconds_ = facing_seconds_ = std::nullopt;
}

std::optional<Velocity> Inspection::Step(const Situation& situation) {
  if (side_ >= kSides) return std::nullopt;
  if (!arrived_seconds_) {
    const auto plan = [&](const Planner& planner) { return WayToSide(situation, planner); };
    if (std::optional<Velocity> velocity = navigator_.Follow(situation, plan)) {
      if (side_ == 0 && Length(object_ - situation.pose.at) < kViewMeters + 0.3) velocity->forward *= 0.6;
      return velocity;
    }
    navigator_.arrived() ? void(arrived_seconds_ = situation.seconds) : NextSide();
    return Velocity();
  }
  const double angle = situation.pose.TurnTo(object_);
  if (!facing_seconds_ && std::abs(angle) > 0.15 && situation.seconds < *arrived_seconds_ + 8)
    return situation.Turn(angle);
  if (!facing_seconds_) facing_seconds_ = situation.seconds;
  if (situation.seconds < *facing_seconds_ + kDwellSeconds) return Velocity();
  sides_seen_ += found_ ? 1 : 0;
  if (sides_seen_ == 0 && side_ > 0) side_ = kSides;  // There is nothing there.
  NextSide();
  return Velocity();
}

absl::StatusOr<std::string> Inspection::Outcome() const {
  if (sides_seen_ == 0) return absl::NotFoundError("it found no object there");
  return absl::StrCat("looked from ", sides_seen_, " of ", kSides, " sides");
}

}  // namespace koalition
