#include "robot_agent/landmark_watch.h"

#include <algorithm>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/api/landmark_calls.h"
#include "common/knowledge/motion_codec.h"
#include "common/landmarks/landmark_pose.h"

namespace koalition {

namespace {

constexpr double kSearchSeconds = 0.39;
constexpr double kGoneSeconds = 3;
constexpr double kMaxFixMeters = 4;
constexpr double kMaxEdgeMeters = 40;

}  // namespace

std::vector<v1::Detection> LandmarkWatch::See(const Frame& frame, const Outlook& outlook, const std::string& place) {
  const Pose& robot = outlook.whereabouts.robot;
  driven_meters_ += Length(robot.at - std::exchange(robot_, robot.at));
  if (frame.seconds < due_seconds_) return {};
  const auto landmarks = node_.models().landmarks();
  const double start = node_.clock().Seconds();
  const LandmarkMethod method = node_.profile().published_method ? LandmarkMethod::kSvalr
                                : frame.image.cols <= 480        ? LandmarkMethod::kThorough
                                                                 : LandmarkMethod::kDefault;
  const std::vector<Sight> sights = landmarks ? landmarks->finder.Find(frame.image, method) : std::vector<Sight>();
  // A slow computer searches less often, so that it still follows objects.
  due_seconds_ = frame.seconds + std::max(kSearchSeconds, frame.live ? 3 * (node_.clock().Seconds() - start) : 0);

  std::vector<v1::Detection> fresh;
  in_sight_.clear();
  for (const Sight& sight : sights) {
    const std::string& name = sight.view->name;
    in_sight_.push_back(ToProto(sight));
    auto visit = std::ranges::find(visits_, name, &Visit::name);
    if (visit == visits_.end())
      visit = visits_.insert(visit, {name, outlook.whereabouts}), fresh.push_back(in_sight_.back());
    visit->seen_seconds = frame.seconds;
    if (!visit->pose && !place.empty()) visit->place = place;
    // Of two alike in one frame, either could be the one on the map.
    const bool alone = std::ranges::count(sights, name, [](const Sight& other) { return other.view->name; }) == 1;
    const std::optional<Pose> local = outlook.camera && alone
                                          ? LocateLandmark(*outlook.camera, sight, frame.image.size(), frame.depth)
                                          : std::nullopt;
    if (!local || !(Length(local->at) < kMaxFixMeters)) continue;
    const Pose pose = robot.Then(*local);
    fixes_.Add(name, pose);
    if (Length(local->at) > visit->range_meters) continue;
    *visit = {name,           outlook.whereabouts, place.empty() ? visit->place : place, pose, Length(local->at),
              driven_meters_, frame.seconds};
    visit->whereabouts.object = pose.at;
  }
  EndVisits(frame.seconds - kGoneSeconds);
  return fresh;
}

void LandmarkWatch::EndVisits(double before_seconds) {
  std::erase_if(visits_, [&](const Visit& visit) {
    if (visit.seen_seconds >= before_seconds) return false;
    v1::VisitBody body;
    body.set_landmark(visit.name);
    body.set_place(visit.place);
    if (!visit.whereabouts.frame.empty()) *body.mutable_whereabouts() = ToProto(visit.whereabouts);
    if (visit.pose && previous_ && previous_->name != visit.name &&
        std::abs(visit.driven_meters - previous_->driven_meters) < kMaxEdgeMeters) {
      const double driven =
          std::abs(visit.driven_meters - previous_->driven_meters) + visit.range_meters + previous_->range_meters;
      *body.mutable_edge() = ToProto(Edge{previous_->name, visit.name, previous_->pose->StepTo(*visit.pose), driven});
    }
    if (visit.pose) previous_ = visit;
    // It shows as the storage fault.
    node_
        .Transact([&](Transaction& transaction) { return transaction.journal.Write(v1::Record::VISIT, body).status(); })
        .IgnoreError();
    return true;
  });
  const std::lock_guard lock(mutex_);
  names_.clear();
  for (const Visit& visit : visits_) names_.push_back(visit.name);
}

void LandmarkWatch::Tie(NewSighting& sighting) const {
  if (!sighting.whereabouts || !previous_ || driven_meters_ - previous_->driven_meters > kMaxEdgeMeters) return;
  sighting.landmark = previous_->name;
  sighting.from_landmark = previous_->pose->StepTo(sighting.whereabouts->robot);
}

void LandmarkWatch::Report(v1::NodeStatus& status) const {
  if (const auto landmarks = node_.models().landmarks()) status.set_landmark_model(landmarks->version);
  const std::lock_guard lock(mutex_);
  status.mutable_landmarks()->Assign(names_.begin(), names_.end());
}

}  // namespace koalition
