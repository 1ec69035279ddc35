#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common/base/status.h"
#include "koalition/v1/api.pb.h"

namespace koalition {

// What coordinators and agents share of OrderRobots.

inline constexpr double kConfirmSeconds = 2;

std::string NewOrderId();

// For how long after it is given an order may still be carried out.
double LifeSeconds(const v1::Order& order);

absl::Status CheckOrder(const v1::OrderRobotsRequest& request);

// Waits until every one of `robots` has told of the order in its status. `status_of` gives nothing for a robot that
// cannot, so that there is no point in waiting.
absl::StatusOr<v1::OrderRobotsResponse> AwaitOrder(
    const std::string& id, const std::vector<std::string>& robots,
    const std::function<std::optional<v1::NodeStatus>(const std::string& robot)>& status_of);

const v1::OrderStatus* FindOrder(const v1::NodeStatus& status, const std::string& id);

}  // namespace koalition
