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

// It tries the addresses in turn, and stays with one that works. `host` is as for Dial.
std::unique_ptr<Dialer> DialSync(Node& node, std::vector<Address> addresses, const char* host);

// The robot's end of its Live stream.
struct LiveHandlers {
  // Polled 50 times a second for whether a report is due before its second is up.
  std::function<bool()> has_news;
  std::function<v1::LiveReport()> report;
  // It must never wait for the node, because a stop may be next in the stream.
  std::function<void(const v1::LiveReply&)> on_reply;
  std::function<void()> on_end;
};

std::unique_ptr<Dialer> DialLive(Node& node, std::vector<Address> addresses, LiveHandlers handlers);

}  // namespace koalition
