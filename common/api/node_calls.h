#pragma once

#include <functional>

#include "common/net/service.h"
#include "koalition/v1/api.pb.h"

namespace koalition {

using StatusSource = std::function<absl::StatusOr<v1::TeamStatus>()>;

// Adds the calls that every node answers.
void AddNodeCalls(Service& service, Node& node, StatusSource status);

}  // namespace koalition
