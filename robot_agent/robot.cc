#include "robot_agent/robot.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "common/api/node_status.h"
#include "common/api/orders.h"
#include "common/base/text.h"
#include "common/knowledge/motion_codec.h"
#include "robot_agent/destinations.h"

namespace koalition {
namespace {

constexpr char kStoppedSetting[] = "stopped";

}  // namespace

Robot::Robot(std::unique_ptr<Node> node, Path data_folder, std::optional<PilotOptions> driving, Random& random)
    : node_(std::move(node)),
      data_folder_(std::move(data_folder)),
      run_(random.Bytes(8)),
      pilot_(driving ? std::make_unique<Pilot>(*std::move(driving), node_->clock(), orders_) : nullptr),
      learner_(*node_),
      places_(*node_, orders_),
      perception_(*node_, learner_, places_, pilot_.get()),
      stored_stop_(!node_->Setting(kStoppedSetting, "unreadable").empty()) {
  if (pilot_) pilot_->SetStopped(stored_stop_);
}

v1::NodeStatus Robot::Status() {
  v1::NodeStatus status = OwnStatus(*node_, data_folder_);
  status.set_records_waiting(status.records_waiting() + learner_.unwritten());
  perception_.Report(status);
  places_.Report(status);
  if (pilot_) *status.mutable_body() = pilot_->Status();
  orders_.Report(status);
  return status;
}

v1::LiveReport Robot::Report() {
  v1::LiveReport report;
  report.set_run(run_);
  *report.mutable_status() = Status();
  if (pilot_) *report.mutable_share() = pilot_->Share();
  report.set_frame(perception_.viewfinder().Latest());
  report.set_seconds(node_->clock().Seconds());
  return report;
}

void Robot::OnReply(const v1::LiveReply& reply) {
  if (!reply.has_order() || reply.order().has_resume()) stopped_by_coordinator_ = reply.stop();
  if (pilot_ && reply.stop()) pilot_->SetStopped(true);
  if (reply.has_order()) Take(reply.order_id(), reply.order(), reply.expires_seconds());
  if (reply.wants_frames()) perception_.viewfinder().Want();
  if (pilot_) pilot_->Hear(reply);
}

void Robot::LoseContact() {
  stopped_by_coordinator_ = false;
  if (pilot_) pilot_->LoseContact();
}

void Robot::Take(const std::string& id, const v1::Order& order, double expires_seconds) {
  if (const absl::Status refusal = Start(id, order, expires_seconds); !refusal.ok()) orders_.Finish(id, refusal);
}

absl::Status Robot::Start(const std::string& id, const v1::Order& order, double expires_seconds) {
  const double now = node_->clock().Seconds();
  RETURN_IF_ERROR(Require(order.has_stop() || now < expires_seconds, "the order came too late"));
  RETURN_IF_ERROR(
      Require(!order.has_resume() || !stopped_by_coordinator_, "it was stopped at the coordinator; resume it there"));
  if (const std::lock_guard lock(mutex_);
      journey_ && (order.has_cancel() ? order.cancel().id() == journey_->id : !order.has_teach() && !order.has_look()))
    orders_.Finish(std::exchange(journey_, std::nullopt)->id, absl::CancelledError("another order came"));
  if (order.has_teach()) return places_.Teach(id, order.teach().place(), order.teach().seconds());
  if (order.has_cancel()) {
    places_.Cancel(order.cancel().id());
    if (pilot_) pilot_->Cancel(order.cancel().id());
    return orders_.Finish(id, "cancelled"), absl::OkStatus();
  }
  RETURN_IF_ERROR(Require(pilot_ != nullptr, "it has no --base"));
  switch (order.type_case()) {
    case v1::Order::kStop:
    case v1::Order::kResume: {
      const std::lock_guard lock(mutex_);
      pilot_->SetStopped(order.has_stop());
      if (unsettled_.size() < 64) unsettled_.emplace_back(id, order.has_stop());
      return absl::OkStatus();
    }
    case v1::Order::kDrive:
      RETURN_IF_ERROR(pilot_->Steer({order.drive().meters_per_second(), order.drive().radians_per_second()},
                                    std::min(expires_seconds, now + LifeSeconds(order))));
      orders_.Finish(id, "steering");
      return absl::OkStatus();
    case v1::Order::kLook:
      RETURN_IF_ERROR(Check(order.look().whereabouts()));
      RETURN_IF_ERROR(Require(order.look().sighting().empty() || order.look().sighting().size() == kRecordIdBytes,
                              "a bad sighting id"));
      return pilot_->LookAgain(id, FromProto(order.look().whereabouts()), order.look().sighting());
    case v1::Order::kGoTo: {
      RETURN_IF_ERROR(CheckName(order.go_to().target()));
      const std::lock_guard lock(mutex_);
      journey_ = {id, order.go_to().target(), expires_seconds};
      return absl::OkStatus();
    }
    case v1::Order::kSurvey: {
      ASSIGN_OR_RETURN(const std::shared_ptr<Survey> survey,
                       places_.NewSurvey(order.survey().pattern(), order.survey().place()));
      RETURN_IF_ERROR(pilot_->Begin(id, survey));
      return places_.Join(survey), absl::OkStatus();
    }
    default:
      return absl::UnimplementedError("its release does not know this order");
  }
}

// The map is on the disk, which the link to the coordinator must not wait for.
void Robot::StartJourney() {
  std::unique_lock lock(mutex_);
  if (!journey_) return;
  const Journey journey = *journey_;
  lock.unlock();
  absl::StatusOr<std::unique_ptr<Behaviour>> drive =
      PlanGoTo(*node_, journey.target, pilot_->Status().whereabouts().frame(), perception_.fixes());
  lock.lock();
  if (!journey_ || journey_->id != journey.id) return;
  journey_.reset();
  absl::Status status = Require(pilot_->has_camera(), "it does not know its camera's geometry; see --camera-height");
  status.Update(drive.status());
  status.Update(Require(node_->clock().Seconds() < journey.expires_seconds, "the order came too late"));
  if (status.ok()) status = pilot_->Begin(journey.id, *std::move(drive));
  if (!status.ok()) orders_.Finish(journey.id, status);
}

void Robot::SettleOrders() {
  places_.StoreLessons();
  if (!pilot_) return;
  StartJourney();
  const bool stopped = pilot_->stopped();
  const absl::Status stored =
      stopped == stored_stop_ ? absl::OkStatus() : node_->SetSetting(kStoppedSetting, stopped ? "yes" : "");
  if (stored.ok()) stored_stop_ = stopped;
  const std::lock_guard lock(mutex_);
  if (pilot_->stopped() != stopped) return;
  std::erase_if(unsettled_, [&](const auto& order) {
    if (order.second != stopped) return orders_.Finish(order.first, absl::AbortedError("a later order undid it")), true;
    if (stopped && !pilot_->still()) return false;
    if (!stored.ok())
      return orders_.Finish(order.first, About("it obeys, but a restart would forget it", stored)), true;
    return orders_.Finish(order.first, stopped ? "stopped" : "resumed"), true;
  });
}

}  // namespace koalition
