#include "robot_agent/driving/pilot.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "common/knowledge/motion_codec.h"

namespace koalition {

Pilot::Pilot(PilotOptions options, const Clock& clock, OrderBook& orders)
    : options_(std::move(options)),
      clock_(clock),
      orders_(orders),
      started_seconds_(clock.Seconds()),
      localizer_(options_.start, options_.camera),
      random_(options_.start.run) {}

Velocity Pilot::Step(const absl::StatusOr<BaseReading>& reading) {
  const std::lock_guard lock(mutex_);
  const double now = clock_.Seconds();
  constexpr double kMaxHeldSeconds = 10;
  constexpr double kMaxThinkingSeconds = 0.1;
  const double seconds = std::min(now - std::exchange(stepped_seconds_, now), kSpeedHoldsSeconds);
  if (now > heard_seconds_.value_or(0) + 3) teammates_.clear();
  if (reading.ok()) {
    localizer_.Feel(*reading, now, options_.limits.radius_meters, PlacesOf(teammates_));
    volts_ = reading->battery_volts;
  }
  activity_ = "standing still";
  goal_.reset();
  hold_ = holds_.Check(reading, stopped_, now);
  // Nobody expects a robot to set off when its cable is plugged back in, hours later.
  if (hold_.empty()) free_seconds_ = now;
  if (now > free_seconds_ + kMaxHeldSeconds) EndTask(absl::UnavailableError("it may not move: " + hold_));
  if (!hold_.empty()) return {};
  const Situation situation{driven_seconds_ += seconds,
                            localizer_.whereabouts().robot,
                            bump_,
                            localizer_.map(),
                            teammates_,
                            options_.limits,
                            counts_,
                            random_};
  const Allowed allowed = Restrain(Choose(situation, now).value_or(Velocity()), *reading, options_.limits);
  if (clock_.Seconds() > now + kMaxThinkingSeconds) return {};  // The reading is too old to drive on.
  bump_ = allowed.bump;
  still_ &= allowed.velocity.IsStill();
  return allowed.velocity;
}

std::optional<Velocity> Pilot::Choose(const Situation& situation, double now) {
  constexpr double kSteeredSeconds = 5;  // An explorer does not drive off between an operator's keys.
  constexpr double kFirstContactSeconds = 3;
  if (steering_until_seconds_ > 0 && now < steering_until_seconds_ + kSteeredSeconds) {
    activity_ = "being steered";
    return now < steering_until_seconds_ ? steering_ : Velocity();
  }
  if (options_.contact_seconds > 0) {
    // The coordinator may have a stop waiting.
    if (!heard_seconds_ && now < started_seconds_ + kFirstContactSeconds) return std::nullopt;
    if (now > heard_seconds_.value_or(started_seconds_) + options_.contact_seconds) {
      activity_ = "waiting for contact with the coordinator";
      EndTask(absl::UnavailableError("it lost contact with the coordinator"));
      return std::nullopt;
    }
  }
  const auto run = [&](Behaviour& behaviour) {
    const std::optional<Velocity> velocity = behaviour.Step(situation);
    if (velocity) activity_ = behaviour.Activity(), goal_ = behaviour.Goal();
    return velocity;
  };
  if (task_) {
    if (const std::optional<Velocity> velocity = run(*task_)) return orders_.Progress(task_id_, activity_), velocity;
    EndTask(task_->Outcome());
  }
  if (!options_.exploration) return std::nullopt;
  if (inspection_) {
    // An object that turns out to be known is not worth going round.
    if (inspection_->sides_seen() > 0 || curiosity_.IsUnknown(*inspection_->Goal())) {
      if (const std::optional<Velocity> velocity = run(*inspection_)) return velocity;
    }
    curiosity_.Settle(focus_.object);
    curiosity_.Settle(*std::exchange(inspection_, nullptr)->Goal());
  }
  if (const std::optional<Point> object = curiosity_.Next(situation.pose.at, teammates_)) {
    Focus(*object, Bearing(situation.pose.at - *object), "");
    return run(*inspection_);
  }
  const std::optional<Velocity> velocity = run(*options_.exploration);
  if (!velocity) activity_ = kExplored;
  return velocity;
}

void Pilot::Focus(Point object, double first_side, const std::string& second_look_for) {
  inspection_ = std::make_shared<Inspection>(object, first_side);
  focus_ = {focus_.number + 1, object, second_look_for};
}

void Pilot::EndTask(const absl::StatusOr<std::string>& outcome) {
  if (!task_) return;
  orders_.Finish(task_id_, outcome);
  if (task_ == inspection_) inspection_.reset();
  task_.reset();
}

void Pilot::Confirm(Velocity velocity, const absl::Status& status) {
  const std::lock_guard lock(mutex_);
  still_ = status.ok() && velocity.IsStill();
}

void Pilot::RestartOdometry() {
  const std::lock_guard lock(mutex_);
  localizer_.Restart();
}

Outlook Pilot::See(const cv::Mat& depth, double seconds, const std::function<bool(const Whereabouts&)>& known) {
  const std::lock_guard lock(mutex_);
  holds_.NoteFrame(seconds);
  Outlook outlook{.movers = PlacesOf(teammates_), .exploring = options_.exploration && !stopped_};
  outlook.whereabouts = localizer_.See(depth, seconds, outlook.movers);
  outlook.camera = localizer_.camera();
  if (inspection_) outlook.focus = {focus_.number, *inspection_->Goal(), focus_.second_look_for};
  if (!outlook.exploring) return outlook;
  curiosity_.Review([&](Point object) {
    Whereabouts there = outlook.whereabouts;
    there.object = object;
    return known(there);
  });
  return outlook;
}

void Pilot::Notice(Point object, double range_meters, bool recognised) {
  const std::lock_guard lock(mutex_);
  curiosity_.Notice(object, range_meters, recognised);
  if (inspection_ && Length(object - *inspection_->Goal()) < kFocusMeters) inspection_->Correct(object);
}

void Pilot::SetStopped(bool stopped) {
  const std::lock_guard lock(mutex_);
  stopped_ = stopped;
  if (!stopped) return;
  steering_ = {};
  EndTask(absl::CancelledError("an operator stopped the robot"));
}

absl::Status Pilot::CheckFree() const {
  if (stopped_) return absl::FailedPreconditionError("an operator has stopped it; see `koalition robots resume`");
  return hold_.empty() ? absl::OkStatus() : absl::FailedPreconditionError("it may not move: " + hold_);
}

absl::Status Pilot::Steer(Velocity velocity, double until_seconds) {
  const std::lock_guard lock(mutex_);
  RETURN_IF_ERROR(CheckFree());
  EndTask(absl::CancelledError("an operator took the wheel"));
  steering_ = velocity;
  steering_until_seconds_ = until_seconds;
  return absl::OkStatus();
}

absl::Status Pilot::Begin(const std::string& order_id, std::shared_ptr<Behaviour> task) {
  const std::lock_guard lock(mutex_);
  RETURN_IF_ERROR(CheckFree());
  EndTask(absl::CancelledError("another order came"));
  inspection_.reset();
  task_ = std::move(task);
  orders_.Progress(task_id_ = order_id, task_->Activity());
  return absl::OkStatus();
}

void Pilot::Cancel(const std::string& order_id) {
  const std::lock_guard lock(mutex_);
  if (order_id == task_id_) EndTask(absl::CancelledError("an operator cancelled it"));
}

absl::Status Pilot::LookAgain(const std::string& order_id, const Whereabouts& seen, const std::string& sighting) {
  const std::lock_guard lock(mutex_);
  RETURN_IF_ERROR(CheckFree());
  RETURN_IF_ERROR(
      Require(options_.exploration && options_.camera && !task_ && seen.object && seen.frame == options_.start.frame,
              "it does not explore, is busy, or has another frame of reference"));
  Focus(*seen.object, Bearing(seen.robot.at - *seen.object) + kPi / 4, sighting);
  task_ = inspection_;
  orders_.Progress(task_id_ = order_id, task_->Activity());
  return absl::OkStatus();
}

void Pilot::Hear(const v1::LiveReply& reply) {
  const std::lock_guard lock(mutex_);
  heard_seconds_ = clock_.Seconds();
  if (reply.has_order()) return;
  teammates_.clear();
  for (const v1::Teammate& share : reply.teammates()) {
    const Teammate teammate{FromProto(share.at()), FromProto(share.goal())};
    if (IsSound(teammate.at) && IsSound(teammate.goal)) teammates_.push_back(teammate);
    TakeTiles(share, localizer_.map());
  }
}

void Pilot::LoseContact() {
  const std::lock_guard lock(mutex_);
  steering_ = {};
}

v1::Teammate Pilot::Share() {
  const std::lock_guard lock(mutex_);
  v1::Teammate share;
  *share.mutable_at() = ToProto(localizer_.whereabouts().robot.at);
  *share.mutable_goal() = ToProto(goal_.value_or(localizer_.whereabouts().robot.at));
  coverage_.AddTiles(localizer_.map(), share);
  return share;
}

bool Pilot::stopped() const {
  const std::lock_guard lock(mutex_);
  return stopped_;
}

bool Pilot::still() const {
  const std::lock_guard lock(mutex_);
  return still_;
}

v1::BodyStatus Pilot::Status() const {
  const std::lock_guard lock(mutex_);
  v1::BodyStatus status;
  status.set_activity(activity_);
  status.set_hold(hold_);
  status.set_stopped(stopped_);
  *status.mutable_whereabouts() = ToProto(localizer_.whereabouts());
  if (volts_) status.set_battery_volts(static_cast<float>(*volts_));
  for (size_t i = 0; i < counts_.size(); ++i) (*status.mutable_behaviours())[kActNames[i]] = counts_[i];
  status.set_can_look(options_.exploration && options_.camera && hold_.empty() && !task_ && !inspection_);
  return status;
}

}  // namespace koalition
