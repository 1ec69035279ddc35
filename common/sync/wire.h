#pragma once

#include <functional>

#include "common/sync/session.h"

namespace koalition {

// Two nodes joined with no socket.
class Wire {
 public:
  Wire(Replica& a, Replica& b) : ends_{Session(a), Session(b)} {}

  // Passes messages until there are none, or until `go_on`, which sees each one before it is delivered, says no.
  absl::Status Run(const std::function<bool(v1::SyncMessage&)>& go_on = nullptr);

 private:
  Session ends_[2];
};

}  // namespace koalition
