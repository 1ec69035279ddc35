#include "concept_server/dispatcher.h"

#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "common/api/orders.h"
#include "common/api/robot_calls.h"

namespace koalition {
namespace {

constexpr char kBodiesSetting[] = "bodies";
constexpr char kStopsSetting[] = "stops";
constexpr char kUnreadable[] = "\r";  // No name has it.

// No robot goes on driving for this long out of contact.
constexpr double kForgetSeconds = 3600;

Stops Everyone() {
  Stops stops;
  stops.Set("", true);
  return stops;
}

}  // namespace

Dispatcher::Dispatcher(Node& node, Roster& roster)
    : node_(node),
      roster_(roster),
      started_seconds_(node.clock().Seconds()),
      bodies_(absl::StrSplit(node.Setting(kBodiesSetting), '\n', absl::SkipEmpty())) {
  roster_.SetStops(Stops::Parse(node.Setting(kStopsSetting, Everyone().ToString())));
}

bool Dispatcher::ReloadStops() {
  const std::lock_guard lock(storing_mutex_);
  // A change that could not be stored is newer than what was.
  if (unstored_) return !(unstored_ = !node_.SetSetting(kStopsSetting, roster_.stops().ToString()).ok());
  const std::string stored = node_.Setting(kStopsSetting, kUnreadable);
  const std::lock_guard sending(sending_mutex_);
  if (stored == kUnreadable || unstored_) return false;
  return roster_.SetStops(Stops::Parse(stored)), true;
}

void Dispatcher::RememberBodies() {
  std::unique_lock lock(mutex_);
  const std::set<std::string> before = bodies_;
  if (node_.clock().Seconds() > started_seconds_ + kForgetSeconds) bodies_.clear();
  for (const v1::NodeStatus& robot : roster_.Robots()) {
    if (!robot.has_body()) bodies_.erase(robot.name());
    if (robot.has_body() && robot.last_contact_seconds() < kForgetSeconds) bodies_.insert(robot.name());
  }
  if (bodies_ == before) return;
  const std::string names = absl::StrJoin(bodies_, "\n");
  lock.unlock();
  node_.SetSetting(kBodiesSetting, names).IgnoreError();  // It shows as the storage fault.
}

absl::StatusOr<std::vector<std::string>> Dispatcher::Addressees(const v1::OrderRobotsRequest& request) {
  const std::lock_guard lock(mutex_);
  std::set<std::string> names = bodies_;
  for (const v1::NodeStatus& robot : roster_.Robots()) {
    if (robot.name() == request.robot() || (robot.has_body() && robot.connected())) names.insert(robot.name());
  }
  if (request.robot().empty()) return std::vector(names.begin(), names.end());
  if (names.contains(request.robot())) return std::vector{request.robot()};
  return NoSuchRobot(request.robot());
}

absl::StatusOr<v1::OrderRobotsResponse> Dispatcher::Order(const v1::OrderRobotsRequest& request) {
  RETURN_IF_ERROR(CheckOrder(request));
  ASSIGN_OR_RETURN(const std::vector<std::string> robots, Addressees(request));
  const v1::Order& order = request.order();
  const bool lasting = order.has_stop() || order.has_resume();
  const std::string id = NewOrderId();
  std::unique_lock sending(sending_mutex_);
  if (lasting) unstored_ = true, roster_.ChangeStops(request.robot(), order.has_stop());
  for (const std::string& robot : robots) roster_.Send(robot, id, order);
  sending.unlock();
  // Only now, so that no stop waits for the disk.
  std::unique_lock storing(storing_mutex_, std::defer_lock);
  if (lasting) storing.lock();
  const absl::Status stored = lasting ? node_.SetSetting(kStopsSetting, roster_.stops().ToString()) : absl::OkStatus();
  if (lasting) unstored_ = !stored.ok(), storing.unlock();
  auto response = AwaitOrder(id, robots, [&](const std::string& robot) { return roster_.StatusAwaiting(robot, id); });
  if (!lasting && absl::IsUnavailable(response.status())) {  // It may have begun, and the caller has no id to cancel.
    v1::Order cancel;
    cancel.mutable_cancel()->set_id(id);
    for (const std::string& robot : robots) roster_.Send(robot, NewOrderId(), cancel);
  }
  if (order.has_stop() && absl::IsUnavailable(response.status())) {
    return absl::UnavailableError(absl::StrCat(
        response.status().message(), ", which may still be moving; the stop is kept for when it is next in contact"));
  }
  if (response.ok()) RETURN_IF_ERROR(stored);
  return response;
}

}  // namespace koalition
