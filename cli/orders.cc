#include "cli/orders.h"

#include <algorithm>
#include <string>
#include <utility>

#include "cli/output.h"
#include "cli/signals.h"
#include "common/api/orders.h"
#include "common/base/clock.h"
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
  double heard_seconds = SystemClock().Seconds();
  for (bool cancelled = false;; SleepSeconds(0.1)) {
    if (status.state() == v1::OrderStatus::FAILED) return absl::AbortedError(status.robot() + ": " + status.text());
    if (std::exchange(told, status.text()) != told) Print(command, status, status.robot() + ": " + status.text());
    if (status.state() == v1::OrderStatus::DONE) return absl::OkStatus();
    if (StopRequested() && !std::exchange(cancelled, true)) {
      request.mutable_order()->mutable_cancel()->set_id(status.id());
      RETURN_IF_ERROR(About("cannot cancel, so the robot may still be at it",
                            client.Call<v1::OrderRobotsResponse>("OrderRobots", request, 10).status()));
    }
    // The link, or the coordinator, may be back in a moment.
    const auto team = client.Call<v1::TeamStatus>("GetStatus", v1::GetStatusRequest(), 10).value_or(v1::TeamStatus());
    for (const v1::NodeStatus& node : team.nodes()) {
      const v1::OrderStatus* found = node.connected() ? FindOrder(node, status.id()) : nullptr;
      if (found != nullptr) status = *found, heard_seconds = SystemClock().Seconds();
    }
    if (SystemClock().Seconds() > heard_seconds + kPatienceSeconds)
      return absl::UnavailableError("no more word of the order from " + status.robot() + ", which may still be at it");
  }
}

}  // namespace

absl::Status FollowOrder(const Command& command, Target& target, const std::string& robot, const v1::Order& order) {
  CatchStopSignals(true);
  v1::OrderRobotsRequest request;
  request.set_robot(Printable(robot));
  *request.mutable_order() = order;
  return target.With([&](const Client& client) { return Follow(command, client, request); });
}

}  // namespace koalition
