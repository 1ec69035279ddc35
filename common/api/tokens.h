#pragma once

#include <string>

#include "common/knowledge/node.h"
#include "koalition/v1/api.pb.h"

namespace koalition {

// Tokens belong to one node, and are no records.
absl::StatusOr<v1::Token> IssueToken(Node& node, const v1::IssueTokenRequest& request);
absl::StatusOr<v1::Token> RevokeToken(Node& node, const v1::RevokeTokenRequest& request);

// ROLE_UNSPECIFIED for a secret that is not, or no longer, a token's.
v1::Role RoleOfToken(Node& node, const std::string& secret);

}  // namespace koalition
