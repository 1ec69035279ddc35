#include "robot_agent/driving/localizer.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "common/motion/scan_match.h"

namespace koalition {
namespace {

// The allowance for drift, for each metre driven.
constexpr double kCorrectedDrift = 0.004;
constexpr double kWheelDrift = 0.05;

}  // namespace

Localizer::Localizer(Whereabouts start, const std::optional<Camera>& camera)
    : whereabouts_(std::move(start)), seen_from_(whereabouts_.robot) {
  if (camera) scanner_.emplace(*camera);
}

void Localizer::Restart() {
  if (!odometry_.empty()) whereabouts_.drift_meters += 0.1;
  odometry_.clear();
}

void Localizer::Feel(const BaseReading& reading, double seconds, double radius_meters,
                     const std::vector<Point>& movers) {
  Pose& pose = whereabouts_.robot;
  if (!odometry_.empty()) {
    Pose step = odometry_.back().second.StepTo(reading.odometry);
    step = {step.at * distance_scale_, step.heading * turn_scale_};
    if (IsSound(pose.Then(step).at)) pose = pose.Then(step);
    whereabouts_.drift_meters += Length(step.at) * (corrected_ ? kCorrectedDrift : kWheelDrift);
  }
  odometry_.emplace_back(seconds, reading.odometry);
  if (odometry_.size() > 2 / kControlSeconds) odometry_.pop_front();

  map_.Include(Grown({FloorMap::CellOf(pose.at), cv::Size(1, 1)}, 20));
  const auto mark = [&](Point local) {
    const Point at = pose.ToWorld(local);
    if (std::ranges::none_of(movers, [&](Point mover) { return Length(mover - at) < kMoverMeters; }))
      map_.AddObstacle(at);
  };
  for (const Echo& echo : reading.echoes) {
    // The cones are wide, so with depth only what is about to be touched is worth the smear.
    if (echo.range_meters < (corrected_ ? 0.12 : 0.5)) mark(echo.sensor.ToWorld({std::max(0.1, echo.range_meters), 0}));
  }
  if (reading.left_bumper) mark(Direction(0.5) * (radius_meters + 0.05));
  if (reading.right_bumper) mark(Direction(-0.5) * (radius_meters + 0.05));
}

Pose Localizer::StepBackTo(double seconds) const {
  const auto after = std::ranges::lower_bound(odometry_, seconds, {}, &std::pair<double, Pose>::first);
  if (after == odometry_.end()) return {};
  Pose then = after->second;
  if (after != odometry_.begin()) {
    const double share = (after->first - seconds) / (after->first - after[-1].first);
    const Pose back = then.StepTo(after[-1].second);
    then = then.Then({back.at * share, back.heading * share});
  }
  return odometry_.back().second.StepTo(then);
}

Whereabouts Localizer::See(const cv::Mat& depth, double seconds, const std::vector<Point>& movers) {
  const Pose back = StepBackTo(seconds);
  Whereabouts then = whereabouts_;
  then.robot = then.robot.Then(back);
  if (!scanner_) return then;
  const Scan scan = scanner_->See(depth);
  corrected_ = scan.measured;
  const Pose predicted = then.robot;
  const Pose step = seen_from_.StepTo(predicted);
  then.robot = MatchScan(map_, scan, predicted, step);
  if (Length(step.at) + std::abs(step.heading) > 0) then.robot.heading += compass_.Correction(scan, then.robot.heading);
  // Corrections that keep coming in step with the motion are the wheels' own error, which matters where no wall helps.
  const Pose correction = predicted.StepTo(then.robot);
  const auto learn = [](double& scale, double error, double moved) {
    scale =
        std::clamp(scale + 3 * moved * std::clamp(error, -0.2 * std::abs(moved), 0.2 * std::abs(moved)), 0.85, 1.15);
  };
  learn(distance_scale_, correction.at.x, step.at.x);
  learn(turn_scale_, correction.heading, step.heading / 4);
  seen_from_ = then.robot;
  whereabouts_.robot = then.robot.Then(back.Inverse());
  map_.Add(then.robot, scan, movers);
  return then;
}

}  // namespace koalition
