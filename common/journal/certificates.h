#pragma once

#include <string>
#include <vector>

#include "common/base/files.h"
#include "common/journal/crypto.h"
#include "koalition/v1/types.pb.h"

// A team's authority and its certificates. They hold from 1950 to 9999, because a robot's clock may say anything, and
// they name roles, not addresses, because addresses change. The way to end one is to revoke it.

namespace koalition {

// Clients check these names, whatever address they dial. Coordinators have both, and robots the first.
inline constexpr char kAnyNodeHost[] = "node.koalition";
inline constexpr char kCoordinatorHost[] = "coordinator.koalition";

// Who a certificate says its holder is.
struct Identity {
  std::string name;
  v1::Role role = v1::ROLE_UNSPECIFIED;
  std::string serial;  // In hexadecimal.
  Key key;
};

// "robot", "coordinator", "operator" or "viewer".
std::string RoleName(v1::Role role);
absl::StatusOr<v1::Role> ParseRole(absl::string_view name);

// What one holder has: a folder with authority.pem, node.pem and node.key. Thread-safe.
class Credentials {
 public:
  static absl::StatusOr<std::shared_ptr<const Credentials>> Load(const Path& folder);

  // Fails unless the team's authority issued the certificate.
  absl::StatusOr<Identity> VerifyDer(absl::string_view certificate) const;
  absl::StatusOr<Identity> VerifyPem(absl::string_view certificate) const;

  Identity identity;  // With the private key.
  std::string authority_pem;
  std::string certificate_pem;
  std::string certificate_der;
  std::string key_pem;
  std::string authority_fingerprint;

 private:
  absl::StatusOr<Identity> Verify(X509* certificate) const;

  Key authority_key_;
};

// Makes authority.pem and authority.key in `folder`. Never overwrites.
absl::Status CreateAuthority(const Path& folder);

// Makes the folder `name` inside the authority's, to be copied to its holder. `hosts` are names or IP addresses for
// clients that insist on checking the one that they dial. Never overwrites.
absl::StatusOr<Identity> IssueCertificate(const Path& authority, const std::string& name, v1::Role role,
                                          const std::vector<std::string>& hosts);

// Everything that the authority has issued under `name`, even if the holder's folder has since been moved away.
absl::StatusOr<std::vector<std::string>> IssuedSerials(const Path& authority, const std::string& name);

}  // namespace koalition
