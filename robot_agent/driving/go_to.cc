#include "robot_agent/driving/go_to.h"

#include <algorithm>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "robot_agent/driving/navigator.h"
#include "robot_agent/driving/patterns.h"

namespace koalition {

namespace {

constexpr double kSearchSeconds = 120;
constexpr double kLookSeconds = 1.2;
constexpr double kGraceSeconds = 120;  // Past a leg's time, to look round or to go on beyond its landmark.
constexpr double kNearEnoughMeters = 0.3;

// Turns once round, slowly enough for the camera; then goes a little way, and turns again.
class Search {
 public:
  Velocity Step(const Situation& situation) {
    const Pose step = std::exchange(pose_, situation.pose).value_or(situation.pose).StepTo(situation.pose);
    if (turned_ < 2 * kPi) {
      turned_ += std::abs(step.heading);
      wandered_seconds_ = situation.seconds;
      return {0, 0.7};
    }
    ++turns_;
    if (situation.seconds > wandered_seconds_ + 8) turned_ = 0;
    return wandering_->Step(situation).value_or(Velocity());
  }

  bool has_turned() const { return turns_ > 0; }

 private:
  std::unique_ptr<Behaviour> wandering_ = MakePattern(Pattern::kRandom, true);
  std::optional<Pose> pose_;
  double turned_ = 0;
  int turns_ = 0;
  double wandered_seconds_ = 0;
};

class GoTo : public Behaviour {
 public:
  GoTo(TopologicalMap map, Destination destination, const Fixes& fixes)
      : map_(std::move(map)), destination_(std::move(destination)), fixes_(fixes) {
    // The robot may have been carried since, so what it saw before counts only if it sees nothing now.
    for (const Fixes::Fix& fix : fixes_.After(0)) {
      taken_ = fix.number;
      if (map_.Route(fix.name, destination_.landmarks)) remembered_ = fix;
    }
    if (destination_.landmarks.empty()) anchor_.emplace(), arrived_ = true;
  }

  std::optional<Velocity> Step(const Situation& situation) override {
    if (outcome_) return std::nullopt;
    for (const Fixes::Fix& fix : fixes_.After(taken_)) Take(fix, situation);
    if (!anchor_) return Relocalise(situation);
    if (!deadline_seconds_) StartLeg(situation);
    if (situation.seconds > *deadline_seconds_ + kGraceSeconds)
      return End(absl::DeadlineExceededError("it is stuck on the way to " + destination_.title));
    if (arrived_) return GoBeyond(situation);
    return looking_since_ ? Look(situation) : FollowEdge(situation);
  }

  std::string Activity() const override { return activity_; }
  absl::StatusOr<std::string> Outcome() const override { return outcome_.value_or(absl::UnknownError("")); }

 private:
  const std::string& NextName() const { return route_.empty() ? anchor_->name : route_[0].to; }
  Pose NextPose() const { return route_.empty() ? anchor_->pose : anchor_->pose.Then(route_[0].step); }

  void StartLeg(const Situation& situation) {
    navigator_ = {};
    looking_since_.reset();
    search_.reset();
    const double meters = Length(NextPose().at - situation.pose.at) + (route_.empty() ? 0 : route_[0].driven_meters);
    deadline_seconds_ = situation.seconds + 40 + 3 * meters / situation.limits.meters_per_second;
  }

  // Sets off from a landmark, unless no way leads from it.
  bool Anchor(const Fixes::Fix& fix, const Situation& situation) {
    const std::optional<std::deque<Edge>> route = map_.Route(fix.name, destination_.landmarks, blocked_);
    if (!route) return false;
    anchor_ = fix;
    route_ = *route;
    StartLeg(situation);
    return true;
  }

  void Take(const Fixes::Fix& fix, const Situation& situation) {
    taken_ = fix.number;
    if (arrived_) return;
    if (anchor_ && fix.name == anchor_->name) {
      anchor_ = fix;
      confirmed_ = looking_since_ && route_.empty() && situation.seconds > *looking_since_ + kLookSeconds / 2;
    } else if (!anchor_ || std::ranges::count(route_, fix.name, &Edge::to) > 0) {
      strayed_ |= !Anchor(fix, situation);
    }
  }

  Velocity End(absl::StatusOr<std::string> outcome) { return outcome_ = std::move(outcome), Velocity(); }

  Velocity Arrive(const std::string& where, double miss_meters) {
    if (miss_meters <= kNearEnoughMeters)
      return End(cv::format("arrived at %s, %.2f m from the spot", where.c_str(), miss_meters));
    return End(absl::UnavailableError(
        cv::format("it got no nearer than %.2f m to the spot at %s", miss_meters, where.c_str())));
  }

  Velocity Relocalise(const Situation& situation) {
    activity_ = "looking for a landmark";
    if (!search_) search_.emplace();
    if (!lost_seconds_) lost_seconds_ = situation.seconds;
    if (search_->has_turned() && remembered_ && Anchor(*std::exchange(remembered_, std::nullopt), situation)) return {};
    if (situation.seconds < *lost_seconds_ + kSearchSeconds) return search_->Step(situation);
    return End(absl::NotFoundError(strayed_ ? "lost: no landmark that it saw has a way to " + destination_.title
                                            : "lost: it searched, and found no landmark"));
  }

  // Something may stand on the very spot.
  std::optional<Velocity> DriveTo(const Situation& situation, Point target) {
    situation.map.Include(Grown({FloorMap::CellOf(target), cv::Size(1, 1)}, 20));
    return navigator_.Follow(situation, [&](const Planner& planner) {
      const std::vector<Point> way = planner.Route(situation.pose.at, target, 0.08);
      return way.empty() ? planner.Route(situation.pose.at, target, 0.5) : way;
    });
  }

  Velocity FollowEdge(const Situation& situation) {
    const Point target = NextPose().Then(kBeforeLandmark).at;
    const std::optional<Velocity> velocity = DriveTo(situation, target);
    if (velocity && situation.seconds < *deadline_seconds_) {
      const bool detour =
          velocity->forward < 0 || static_cast<double>(navigator_.way().size()) * FloorMap::kCellMeters >
                                       1.5 * Length(target - situation.pose.at) + 1;
      activity_ = absl::StrCat(detour ? "going round an obstacle to " : "going to ", NextName(),
                               route_.size() > 1 ? absl::StrCat(", and then ", route_.size() - 1, " more") : "");
      return *velocity;
    }
    if (navigator_.arrived()) return looking_since_ = situation.seconds, Velocity();
    const std::string name = NextName();
    if (!route_.empty()) blocked_.insert(route_[0].Ends());
    if (!route_.empty() && Anchor(Fixes::Fix(*anchor_), situation)) return {};
    return End(absl::UnavailableError("the way to " + name + " is blocked, and the map has no other"));
  }

  // It stands where the next landmark should be in sight.
  Velocity Look(const Situation& situation) {
    activity_ = "looking for " + NextName();
    if (std::exchange(confirmed_, false)) {
      const double miss = Length(NextPose().Then(kBeforeLandmark).at - situation.pose.at);
      arrived_ = miss < 0.15 || ++corrections_ > 3;
      if (arrived_ && !destination_.beyond) return Arrive(NextName(), miss);
      return StartLeg(situation), Velocity();
    }
    const double angle = situation.pose.TurnTo(NextPose().at);
    if (!search_ && std::abs(angle) > 0.1) return looking_since_ = situation.seconds, situation.Turn(angle);
    if (situation.seconds < *looking_since_ + kLookSeconds) return {};
    if (!search_) search_.emplace();
    if (!search_->has_turned()) return search_->Step(situation);
    // One that is hidden or gone is passed by dead reckoning, but the last must be seen.
    const bool passed = !route_.empty() && ++missed_ <= 3 && Anchor({NextName(), NextPose()}, situation);
    if (!passed && ++restarts_ > 2)
      return End(absl::NotFoundError("lost: " + NextName() + " is not where the map has it"));
    if (!passed) anchor_.reset(), lost_seconds_.reset(), remembered_.reset();
    return {};
  }

  Velocity GoBeyond(const Situation& situation) {
    const Pose target = anchor_->pose.Then(*destination_.beyond);
    activity_ = "going to where " + destination_.title + " was seen";
    if (!navigator_.arrived()) {
      if (const std::optional<Velocity> velocity = DriveTo(situation, target.at)) return *velocity;
      if (!navigator_.arrived()) return End(absl::UnavailableError("the way to " + destination_.title + " is blocked"));
    }
    const double angle = Wrapped(target.heading - situation.pose.heading);
    return std::abs(angle) > 0.1
               ? situation.Turn(angle)
               : Arrive("where " + destination_.title + " was seen", Length(target.at - situation.pose.at));
  }

  const TopologicalMap map_;
  const Destination destination_;
  const Fixes& fixes_;
  uint64_t taken_ = 0;
  std::optional<Fixes::Fix> remembered_;
  std::optional<Fixes::Fix> anchor_;  // The landmark that it goes by.
  std::deque<Edge> route_;            // From there.
  std::set<std::pair<std::string, std::string>> blocked_;
  Navigator navigator_;
  std::optional<Search> search_;
  std::optional<double> looking_since_;
  std::optional<double> lost_seconds_;
  std::optional<double> deadline_seconds_;
  bool confirmed_ = false;  // It has seen the last landmark from where it stands.
  bool arrived_ = false;
  bool strayed_ = false;
  int corrections_ = 0;
  int missed_ = 0;
  int restarts_ = 0;
  std::string activity_ = "setting off";
  std::optional<absl::StatusOr<std::string>> outcome_;
};

}  // namespace

void Fixes::Add(const std::string& name, const Pose& pose) {
  const std::lock_guard lock(mutex_);
  fixes_[name] = {name, pose, ++count_};
}

std::vector<Fixes::Fix> Fixes::After(uint64_t number) const {
  const std::lock_guard lock(mutex_);
  std::vector<Fix> later;
  for (const auto& [name, fix] : fixes_) {
    if (fix.number > number) later.push_back(fix);
  }
  std::ranges::sort(later, {}, &Fix::number);
  return later;
}

std::unique_ptr<Behaviour> MakeGoTo(TopologicalMap map, Destination destination, const Fixes& fixes) {
  return std::make_unique<GoTo>(std::move(map), std::move(destination), fixes);
}

}  // namespace koalition
