#include "common/sync/wire.h"

#include <functional>
#include <utility>

namespace koalition {

absl::Status Wire::Run(const std::function<bool(v1::SyncMessage&)>& go_on) {
  for (bool busy = true; std::exchange(busy, false);) {
    for (const int from : {0, 1}) {
      RETURN_IF_ERROR(ends_[from].Tick());
      for (v1::SyncMessage& message : ends_[from].TakeOutgoing()) {
        if (go_on && !go_on(message)) return absl::OkStatus();
        RETURN_IF_ERROR(ends_[1 - from].Receive(message));
        busy = true;
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace koalition
