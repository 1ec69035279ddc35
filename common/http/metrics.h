#pragma once

#include <string>

#include "koalition/v1/api.pb.h"

namespace koalition {

// Every number of a team's status, in Prometheus's text format. Those of nodes have the label `node`.
std::string Metrics(const v1::TeamStatus& team);

}  // namespace koalition
