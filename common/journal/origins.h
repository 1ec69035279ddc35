#pragma once

#include <set>

#include "common/journal/certificates.h"
#include "common/journal/record.h"

namespace koalition {

// Which origins a journal knows, and why it trusts them. Without credentials it trusts all.
class Origins {
 public:
  Origins(Store& store, const Credentials* credentials) : store_(store), credentials_(credentials) {}

  std::optional<v1::OriginBody> Get(const std::string& origin) const;
  std::vector<std::string> All() const;

  // The highest sequence number that has been stored for the origin.
  uint64_t LastSequence(const std::string& origin) const;

  bool IsRevoked(const std::string& serial) const;
  std::set<std::string> RevokedSerials() const;
  absl::Status CheckNotRevoked(const Identity& identity) const;
  static absl::Status RevokedError(const Identity& identity);

  // The rest is for the journal.

  // Checks that a certificate vouches for the origin, directly or by adoption, and notes that it does. Returns the
  // serial numbers of the certificates that now answer for more origins.
  absl::StatusOr<std::set<std::string>> Admit(const std::string& origin, const v1::OriginBody& body);

  // The stored origins that nothing vouches for and that `author` should adopt.
  std::vector<std::string> Orphans(const v1::OriginBody& author);

  // A revocation that lets stand what this journal has now.
  v1::RevocationBody Revocation(const std::string& serial) const;
  void AddRevocation(const RecordId& id, const v1::RevocationBody& body);

  // For each origin of a revoked certificate, the first record that does not stand.
  std::vector<RecordId> FirstRevokedRecords(const std::string& serial) const;

 private:
  bool Adopts(const v1::OriginBody& adopter, const std::string& origin, const v1::OriginBody& body,
              std::set<std::string>& serials);

  Store& store_;
  const Credentials* credentials_;
};

}  // namespace koalition
