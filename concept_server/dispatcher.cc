#include "concept_server/dispatcher.h"

#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "common/api/orders.h"
#include "common/api/robot_calls.h"
#include "common/base/text.h"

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
  roster_.SetStops(Stops::Parse(node.Setting(kStopsSetting, Everyone().ToString())), 0);
}

// It changes what is stored then, because other servers store their changes too.
absl::Status Dispatcher::Store(const std::vector<std::string>& robots, bool stopped) {
  return node_.ChangeSetting(kStopsSetting, [&](const std::string& text) {
    Stops stops = Stops::Parse(text);
    for (const std::string& robot : robots) stops.Set(robot, stopped);
    return stops.ToString();
  });
}

absl::Status Dispatcher::StoreStops() {
  const std::lock_guard storing(storing_mutex_);
  std::unique_lock lock(sending_mutex_);
  const std::vector<std::string> changes = unstored_;
  lock.unlock();
  if (changes.empty()) return absl::OkStatus();
  RETURN_IF_ERROR(Store(changes, true));
  lock.lock();
  unstored_.erase(unstored_.begin(), unstored_.begin() + std::ssize(changes));
  return absl::OkStatus();
}

void Dispatcher::KeepStops() {
  const uint64_t changes = roster_.stop_changes();
  if (!StoreStops().ok()) return;
  const std::string stored = node_.Setting(kStopsSetting, kUnreadable);
  const std::lock_guard lock(sending_mutex_);
  if (stored != kUnreadable && unstored_.empty()) roster_.SetStops(Stops::Parse(stored), changes);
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
  // A resume is stored first, or another server might stop the robot again. A stop is sent first, and waits for no
  // disk.
  if (order.has_resume()) {
    RETURN_IF_ERROR(StoreStops());
    RETURN_IF_ERROR(Store({request.robot()}, false));
  }
  std::unique_lock sending(sending_mutex_);
  if (lasting) roster_.ChangeStops(request.robot(), order.has_stop());
  if (order.has_stop()) unstored_.push_back(request.robot());
  for (const std::string& robot : robots) roster_.Send(robot, id, order);
  sending.unlock();
  const absl::Status stored = order.has_stop() ? StoreStops() : absl::OkStatus();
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
  if (!response.ok() || stored.ok()) return response;
  if (response->statuses().empty()) return stored;
  for (v1::OrderStatus& status : *response->mutable_statuses())
    absl::StrAppend(status.mutable_text(), "; the coordinator will store that when it can (",
                    Printable(stored.message()), ")");
  return response;
}

}  // namespace koalition
