#include "cli/orders.h"

#include <algorithm>
#include <string>
#include <utility>

#include "cli/output.h"
#include "cli/signals.h"
#include "common/api/orders.h"
#include "common/base/text.h"
#include "common/base/worker.h"

namespace koalition {

namespace {

absl::Status Follow(const Command& command, const Client& client, v1::OrderRobotsRequest request) {
  constexpr double kPatienceSeconds = 30;
  ASSIGN_OR_RETURN(const auto response, client.Call<v1::OrderRobotsResponse>("OrderRobots", request, 10));
  RETURN_IF_ERROR(Require(response.statuses_size() == 1, "no robot took the order"));
  v1::OrderStatus status = response.statuses(0);
  std::string told;
  for (bool cancelled = false;; SleepSeconds(0.1)) {
    if (status.state() == v1::OrderStatus::FAILED) return absl::AbortedError(status.robot() + ": " + status.text());
    if (std::exchange(told, status.text()) != told) Print(command, status, status.robot() + ": " + status.text());
    if (status.state() == v1::OrderStatus::DONE) return absl::OkStatus();
    if (StopRequested() && !std::exchange(cancelled, true)) {
      request.mutable_order()->mutable_cancel()->set_id(status.id());
      RETURN_IF_ERROR(
          About("cannot cancel", client.Call<v1::OrderRobotsResponse>("OrderRobots", request, 10).status()));
    }
    ASSIGN_OR_RETURN(const auto team, client.Call<v1::TeamStatus>("GetStatus", v1::GetStatusRequest(), 10));
    const auto robot = std::ranges::find_if(
        team.nodes(), [&](const v1::NodeStatus& node) { return FindOrder(node, status.id()) != nullptr; });
    if (robot == team.nodes().end())
      return absl::AbortedError(status.robot() + " has restarted, and dropped the order");
    if (robot->last_contact_seconds() > kPatienceSeconds)
      return absl::UnavailableError(status.robot() + " is out of contact, and may still be at it");
    status = *FindOrder(*robot, status.id());
  }
}

}  // namespace

absl::Status FollowOrder(const Command& command, Target& target, const std::string& robot, const v1::Order& order) {
  CatchStopSignals();
  v1::OrderRobotsRequest request;
  request.set_robot(Printable(robot));
  *request.mutable_order() = order;
  return target.With([&](const Client& client) { return Follow(command, client, request); });
}

}  // namespace koalition
