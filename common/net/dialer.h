#pragma once

#include <functional>
#include <memory>

#include "common/knowledge/node.h"
#include "common/net/address.h"

namespace koalition {

// Keeps one streaming call to another node going, on a connection and a thread of its own, and dials again whenever it
// ends. Dropping it cancels the call at once.
class Dialer {
 public:
  virtual ~Dialer() = default;

  // Why the other node turned the latest call down, if trying again will not help. OK while it is only out of reach.
  virtual absl::Status refusal() const = 0;
};

// `host` is as for Dial.
std::unique_ptr<Dialer> DialSync(Node& node, const Address& address, const char* host);

// Sends a report each second, and passes on the coordinator's reply.
std::unique_ptr<Dialer> DialLive(Node& node, const Address& address, std::function<v1::LiveReport()> report,
                                 std::function<void(const v1::LiveReply&)> on_reply);

}  // namespace koalition
