#include "common/journal/origins.h"

#include <algorithm>

#include "common/journal/admission.h"
#include "common/journal/keys.h"

namespace koalition {

std::optional<v1::OriginBody> Origins::Get(const std::string& origin) const {
  const std::optional<std::string> row = store_.Get(keys::kRecord + MakeId(origin, 0));
  if (!row) return std::nullopt;
  absl::StatusOr<Entry> entry = ParseEntry(absl::ClippedSubstr(*row, 8));
  return entry.ok() ? std::optional(std::move(entry->origin)) : std::nullopt;
}

std::vector<std::string> Origins::All() const {
  std::vector<std::string> origins;
  for (Store::Row& row : store_.Scan(keys::kOrigin)) origins.push_back(std::move(row.key));
  return origins;
}

uint64_t Origins::LastSequence(const std::string& origin) const { return GetNumber(store_, keys::kOrigin + origin); }

bool Origins::IsRevoked(const std::string& serial) const {
  return !store_.Scan(keys::kRevoked + serial + "/", "", 1).empty();
}

absl::Status Origins::CheckNotRevoked(const Identity& identity) const {
  if (!IsRevoked(identity.serial)) return absl::OkStatus();
  return absl::PermissionDeniedError(absl::StrCat("the certificate of '", identity.name, "' has been revoked"));
}

absl::StatusOr<std::string> Origins::Admit(const std::string& origin, const v1::OriginBody& body) {
  if (credentials_ == nullptr) return "";
  const absl::StatusOr<Identity> identity = CheckCertified(body, *credentials_);
  if (identity.ok()) {
    store_.Put(keys::kCertified + identity->serial + "/" + origin, "");
    // A revoked certificate adopts nothing more.
    for (const std::string& adopted : body.adopts()) {
      if (!IsRevoked(identity->serial)) store_.Put(keys::kAdopter + adopted + origin, "");
    }
  } else if (std::ranges::none_of(store_.Scan(keys::kAdopter + origin), [&](const Store::Row& row) {
               const std::optional<v1::OriginBody> adopter = Get(row.key);
               return adopter && CheckCertified(*adopter, *credentials_).ok() && MayAdopt(*adopter, body);
             })) {
    return About("an origin called " + body.name(), identity.status());
  }
  store_.Put(keys::kVouched + origin, credentials_->authority_fingerprint);
  return identity.ok() ? identity->serial : "";
}

std::vector<std::string> Origins::Orphans(const v1::OriginBody& author) {
  std::vector<std::string> orphans;
  if (credentials_ == nullptr) return orphans;
  for (const std::string& origin : All()) {
    if (store_.Get(keys::kVouched + origin) == credentials_->authority_fingerprint) continue;
    const std::optional<v1::OriginBody> body = Get(origin);
    const bool responsible = author.role() == v1::COORDINATOR || store_.Has(keys::kOwnOrigin + origin);
    if (body && !Admit(origin, *body).ok() && responsible && MayAdopt(author, *body)) orphans.push_back(origin);
  }
  return orphans;
}

v1::RevocationBody Origins::Revocation(const std::string& serial) const {
  v1::RevocationBody body;
  body.set_serial(serial);
  for (const Store::Row& row : store_.Scan(keys::kCertified + serial + "/"))
    body.add_last_records(MakeId(row.key, LastSequence(row.key)));
  return body;
}

void Origins::AddRevocation(const RecordId& id, const v1::RevocationBody& body) {
  store_.Put(keys::kRevoked + body.serial() + "/" + id, body.SerializeAsString());
}

std::vector<RecordId> Origins::FirstRevokedRecords(const std::string& serial) const {
  std::vector<RecordId> firsts;
  for (const Store::Row& revocation : store_.Scan(keys::kRevoked + serial + "/")) {
    const auto body = Parsed<v1::RevocationBody>(revocation.value);
    for (const Store::Row& row : store_.Scan(keys::kCertified + serial + "/")) {
      const auto last = std::ranges::find(body.last_records(), row.key, OriginOf);
      firsts.push_back(MakeId(row.key, last == body.last_records().end() ? 1 : SequenceOf(*last) + 1));
    }
  }
  return firsts;
}

}  // namespace koalition
