#pragma once

#include <algorithm>
#include <map>
#include <optional>

#include "common/sync/replica.h"

namespace koalition {

// The messages that wait to be sent. A newer one replaces an older one of its type, which bounds the queue.
using Outbox = std::map<v1::SyncMessage::TypeCase, v1::SyncMessage>;

// What the parts of a session work with during one transaction.
struct Turn {
  Journal& journal;
  SyncState& state;
  uint64_t link;
  double now;
  Outbox& outbox;

  SyncState::Link& status() const { return state.links[link]; }
  void Send(const v1::SyncMessage& message) const { outbox[message.type_case()] = message; }
};

// One request at a time, sent again after growing pauses until it is answered.
class Exchange {
 public:
  void Ask(v1::SyncMessage request, const Turn& turn) {
    request.set_serial(++serial_);
    request_ = std::move(request);
    pause_seconds_ = 2;
    Send(turn);
  }

  void RepeatIfDue(const Turn& turn) {
    if (!request_ || turn.now < sent_seconds_ + pause_seconds_) return;
    pause_seconds_ = std::min(pause_seconds_ * 2, 30.0);
    Send(turn);
  }

  // If `message` answers the open request, and that is of type `asked`: the request, which is then closed.
  std::optional<v1::SyncMessage> Close(const v1::SyncMessage& message, v1::SyncMessage::TypeCase asked) {
    if (!request_ || message.serial() != serial_ || request_->type_case() != asked) return std::nullopt;
    return std::exchange(request_, std::nullopt);
  }

  bool open() const { return request_.has_value(); }

 private:
  void Send(const Turn& turn) {
    if (request_) turn.Send(*request_);
    sent_seconds_ = turn.now;
  }

  std::optional<v1::SyncMessage> request_;
  uint64_t serial_ = 0;
  double sent_seconds_ = 0;
  double pause_seconds_ = 0;
};

}  // namespace koalition
