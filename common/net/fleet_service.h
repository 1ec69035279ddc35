#pragma once

#include <functional>
#include <memory>

#include "common/knowledge/node.h"

namespace grpc {
class Service;
}

namespace koalition {

// Queues a message on one robot's Live stream. It never blocks, and does nothing once that stream has ended.
using LiveSender = std::function<void(const v1::LiveReply&)>;

// Takes a robot's report, the IP address that it calls from, and the way back to it. Thread-safe.
using ReportHandler =
    std::function<void(const v1::LiveReport& report, const std::string& caller_host, const LiveSender& send)>;

// Serves Sync whenever `sharing` says so, and Live if there is a handler.
std::shared_ptr<grpc::Service> MakeFleetService(Node& node, ReportHandler on_report, std::function<bool()> sharing);

}  // namespace koalition
