#include "common/api/tokens.h"

#include <string>

#include "absl/strings/escaping.h"
#include "common/base/text.h"

namespace koalition {

namespace {

// A secret is its holder's key, a dot, and random bytes. What is stored under that key is the role and the secret's
// hash.
std::string KeyOf(const std::string& name) { return absl::BytesToHexString(Sha256(name).substr(0, 8)); }
std::string Stored(v1::Role role, const std::string& secret) { return RoleName(role) + Sha256(secret); }

}  // namespace

absl::StatusOr<v1::Token> IssueToken(Node& node, const v1::IssueTokenRequest& request) {
  RETURN_IF_ERROR(CheckName(request.name()));
  RETURN_IF_ERROR(Require(request.role() == v1::OPERATOR || request.role() == v1::VIEWER,
                          "a token is for an operator or a viewer"));
  v1::Token token;
  token.set_name(request.name());
  token.set_role(request.role());
  token.set_secret(KeyOf(request.name()) + "." + absl::BytesToHexString(SystemRandom().Bytes(24)));
  RETURN_IF_ERROR(node.SetToken(KeyOf(request.name()), Stored(token.role(), token.secret())));
  return token;
}

absl::StatusOr<v1::Token> RevokeToken(Node& node, const v1::RevokeTokenRequest& request) {
  if (node.Token(KeyOf(request.name())).empty())
    return absl::NotFoundError(absl::StrCat("this node has no token for '", request.name(), "'"));
  RETURN_IF_ERROR(node.SetToken(KeyOf(request.name()), ""));
  v1::Token token;
  token.set_name(request.name());
  return token;
}

v1::Role RoleOfToken(Node& node, const std::string& secret) {
  const std::string stored = node.Token(secret.substr(0, 16));
  return stored == Stored(v1::OPERATOR, secret) ? v1::OPERATOR
         : stored == Stored(v1::VIEWER, secret) ? v1::VIEWER
                                                : v1::ROLE_UNSPECIFIED;
}

}  // namespace koalition
