#pragma once

#include <memory>

#include "common/api/node_calls.h"
#include "concept_server/publisher.h"

namespace koalition {

// The public API of a node's data: all of it for a coordinator, and the calls that read for an agent.
std::unique_ptr<Service> MakeApi(Node& node, Publisher& publisher, StatusSource status);

}  // namespace koalition
