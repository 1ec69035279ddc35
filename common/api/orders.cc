#include "common/api/orders.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "common/base/random.h"
#include "common/base/worker.h"

namespace koalition {

std::string NewOrderId() { return absl::BytesToHexString(SystemRandom().Bytes(6)); }

double LifeSeconds(const v1::Order& order) { return order.has_drive() ? 0.25 : kConfirmSeconds; }

absl::Status CheckOrder(const v1::OrderRobotsRequest& request) {
  const v1::Order& order = request.order();
  RETURN_IF_ERROR(Require(order.type_case() != v1::Order::TYPE_NOT_SET, "the request has no order"));
  return Require(!request.robot().empty() || order.has_stop() || order.has_resume(), "this order needs a robot's name");
}

const v1::OrderStatus* FindOrder(const v1::NodeStatus& status, const std::string& id) {
  const auto order = std::ranges::find(status.orders(), id, &v1::OrderStatus::id);
  return order == status.orders().end() ? nullptr : &*order;
}

absl::StatusOr<v1::OrderRobotsResponse> AwaitOrder(
    const std::string& id, const std::vector<std::string>& robots,
    const std::function<std::optional<v1::NodeStatus>(const std::string& robot)>& status_of) {
  v1::OrderRobotsResponse response;
  std::vector<std::string> waiting = robots;
  std::vector<std::string> silent;
  const auto answered = [&](const std::string& robot) {
    const std::optional<v1::NodeStatus> status = status_of(robot);
    if (!status) return silent.push_back(robot), true;
    const v1::OrderStatus* order = FindOrder(*status, id);
    if (order != nullptr) *response.add_statuses() = *order;
    return order != nullptr;
  };
  WaitUntil([&] { return std::erase_if(waiting, answered), waiting.empty(); }, kConfirmSeconds);
  silent.insert(silent.end(), waiting.begin(), waiting.end());
  std::vector<std::string> faults;
  if (!silent.empty()) faults.push_back("not confirmed by " + absl::StrJoin(silent, ", "));
  for (const v1::OrderStatus& status : response.statuses()) {
    if (status.state() == v1::OrderStatus::FAILED) faults.push_back(status.robot() + ": " + status.text());
  }
  if (faults.empty()) return response;
  return absl::Status(silent.empty() ? absl::StatusCode::kFailedPrecondition : absl::StatusCode::kUnavailable,
                      absl::StrJoin(faults, "; "));
}

}  // namespace koalition
