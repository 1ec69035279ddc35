#pragma once

#include "common/journal/certificates.h"
#include "common/journal/record.h"

namespace koalition {

// The text that a certificate's key signs to endorse an origin's key.
inline std::string EndorsedText(const std::string& public_key) { return "koalition origin " + public_key; }

absl::Status CheckSignature(const Entry& entry);

// Checks that the origin's role may write the record. For the journal's own kinds it also checks
// the body. It trusts `entry.origin`.
absl::Status CheckRecord(const Entry& entry);

// Checks that one of the team's certificates endorses the origin, with that name and role.
absl::StatusOr<Identity> CheckCertified(const v1::OriginBody& origin, const Credentials& credentials);

// A coordinator may vouch for any origin from before the team's certificates, and a robot for its own.
bool MayAdopt(const v1::OriginBody& adopter, const v1::OriginBody& adopted);

}  // namespace koalition
