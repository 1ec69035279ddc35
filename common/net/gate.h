#pragma once

#include <optional>

#include "common/knowledge/node.h"

namespace grpc {
class AuthContext;
}

namespace koalition {

enum class Right {
  kRead,  // Every role.
  kEdit,  // Operators and coordinators.
  kSync,  // Robots and coordinators.
  kFeed,  // Only the holder of this node's own certificate.
};

// Checks that the other end of a call has a right, by a certificate that is not revoked, and returns who it is. A call
// from this process, or to a node without certificates (which keeps to loopback), passes with no identity.
absl::StatusOr<std::optional<Identity>> Admit(Node& node, const grpc::AuthContext* context, Right right);

absl::Status CheckNotRevoked(Node& node, const std::optional<Identity>& identity);

}  // namespace koalition
