#include "robot_agent/driving/navigator.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace koalition {

bool Navigator::IsStuck(const Situation& situation) {
  constexpr double kPatienceSeconds = 15;
  const bool interrupted = situation.seconds - std::exchange(stepped_seconds_, situation.seconds) > 1;
  const bool stuck = !interrupted && situation.seconds > anchored_seconds_ + kPatienceSeconds;
  if (stuck || interrupted || Length(situation.pose.at - anchor_) > 0.6) {
    anchor_ = situation.pose.at;
    anchored_seconds_ = situation.seconds;
  }
  return stuck;
}

std::optional<Velocity> Navigator::Follow(const Situation& situation, const Plan& plan) {
  constexpr double kLookAheadMeters = 0.35;
  const Pose& pose = situation.pose;
  arrived_ = false;
  if (IsStuck(situation)) return std::nullopt;
  if (situation.bump == Bump::kLeft || situation.bump == Bump::kRight) {
    situation.Count(Act::kBumper);
    situation.Count(Act::kBack);
    backing_until_seconds_ = situation.seconds + 0.7;
    // Two robots that meet must not try again in step.
    waiting_until_seconds_ = backing_until_seconds_ + situation.random.Uniform(0, 1);
    Replan();
  }
  if (situation.seconds < backing_until_seconds_) return Velocity{-0.15};
  if (situation.seconds < waiting_until_seconds_) return Velocity();
  if (situation.seconds > planned_seconds_ + 1) {
    planned_seconds_ = situation.seconds;
    way_ = plan(situation.Plan());
  }
  const auto gap = [&](Point point) { return Length(point - pose.at); };
  if (way_.empty() || gap(way_.back()) < 0.1) {
    arrived_ = !way_.empty();
    Replan();
    return std::nullopt;
  }
  auto aim = std::ranges::min_element(way_, {}, gap);
  while (aim + 1 != way_.end() && gap(*aim) < kLookAheadMeters) ++aim;
  const double angle = pose.TurnTo(*aim);
  Velocity velocity = situation.Turn(0.6 * angle);
  velocity.forward = situation.limits.meters_per_second * std::clamp(1.3 - std::abs(angle) / 0.55, 0.0, 1.0);
  return velocity;
}

std::optional<Velocity> Navigator::GoTo(const Situation& situation, Point target, double tolerance_meters) {
  situation.map.Include(Grown({FloorMap::CellOf(target), cv::Size(1, 1)}, 10));
  return Follow(situation,
                [&](const Planner& planner) { return planner.Route(situation.pose.at, target, tolerance_meters); });
}

}  // namespace koalition
