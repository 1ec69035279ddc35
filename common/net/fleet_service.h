#pragma once

#include <functional>
#include <memory>

#include "common/knowledge/node.h"

namespace grpc {
class Service;
}

namespace koalition {

// Takes a robot's report and the IP address that it calls from. Thread-safe.
using ReportHandler = std::function<v1::LiveReply(const v1::LiveReport& report, const std::string& caller_host)>;

// Serves Sync whenever `sharing` says so, and Live if there is a handler.
std::shared_ptr<grpc::Service> MakeFleetService(Node& node, ReportHandler on_report, std::function<bool()> sharing);

}  // namespace koalition
