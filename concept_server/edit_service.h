#pragma once

#include <functional>
#include <memory>

#include "common/knowledge/node.h"
#include "koalition/v1/api.pb.h"

namespace grpc {
class Service;
}

namespace koalition {

// The public API of a node: all of it for a coordinator, and the calls that read for an agent.
std::shared_ptr<grpc::Service> MakeApiService(Node& node, std::function<absl::StatusOr<v1::TeamStatus>()> status);

}  // namespace koalition
