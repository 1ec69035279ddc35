#include "common/net/gate.h"

#include <grpc/grpc_security_constants.h>
#include <grpcpp/security/auth_context.h>

namespace koalition {

absl::StatusOr<std::optional<Identity>> Admit(Node& node, const grpc::AuthContext* context, Right right) {
  const Credentials* credentials = node.author().credentials.get();
  if (credentials == nullptr || context == nullptr) return std::nullopt;  // A call within the process has no context.
  const std::vector<grpc::string_ref> pems = context->FindPropertyValues(GRPC_X509_PEM_CERT_PROPERTY_NAME);
  if (pems.empty()) return absl::UnauthenticatedError("the other end gave no certificate");
  ASSIGN_OR_RETURN(const Identity identity, credentials->VerifyPem({pems[0].data(), pems[0].size()}));
  RETURN_IF_ERROR(CheckNotRevoked(node, identity));
  if (right == Right::kFeed) {
    if (identity.serial == credentials->identity.serial) return identity;
    return absl::PermissionDeniedError("only a program with this robot's own certificate may give it frames");
  }
  const v1::Role role = identity.role;
  const bool allowed = role == v1::COORDINATOR || (right == Right::kRead && role != v1::ROLE_UNSPECIFIED) ||
                       role == (right == Right::kEdit ? v1::OPERATOR : v1::ROBOT);
  if (allowed) return identity;
  return absl::PermissionDeniedError(
      absl::StrCat("the ", RoleName(role), " '", identity.name, "' may not ", right == Right::kEdit ? "edit" : "sync"));
}

absl::Status CheckNotRevoked(Node& node, const std::optional<Identity>& identity) {
  return identity && node.IsRevoked(identity->serial) ? Origins::RevokedError(*identity) : absl::OkStatus();
}

}  // namespace koalition
