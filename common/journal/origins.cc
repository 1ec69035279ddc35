#include "common/journal/origins.h"

#include <algorithm>
#include <map>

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
  return IsRevoked(identity.serial) ? RevokedError(identity) : absl::OkStatus();
}

std::set<std::string> Origins::RevokedSerials() const {
  std::set<std::string> serials;
  for (const Store::Row& row : store_.Scan(keys::kRevoked)) serials.insert(row.key.substr(0, row.key.find('/')));
  return serials;
}

absl::Status Origins::RevokedError(const Identity& identity) {
  return absl::PermissionDeniedError(absl::StrCat("the certificate of '", identity.name, "' has been revoked"));
}

// A robot answers for what it adopts, so its revocation covers that too.
bool Origins::Adopts(const v1::OriginBody& adopter, const std::string& origin, const v1::OriginBody& body,
                     std::set<std::string>& serials) {
  const absl::StatusOr<Identity> identity = CheckCertified(adopter, *credentials_);
  if (!identity.ok() || !MayAdopt(adopter, body)) return false;
  if (adopter.role() == v1::ROBOT) {
    store_.Put(keys::kCertified + identity->serial + "/" + origin, "");
    serials.insert(identity->serial);
  }
  return true;
}

absl::StatusOr<std::set<std::string>> Origins::Admit(const std::string& origin, const v1::OriginBody& body) {
  std::set<std::string> serials;
  if (credentials_ == nullptr) return serials;
  const absl::StatusOr<Identity> identity = CheckCertified(body, *credentials_);
  bool vouched = identity.ok();
  if (vouched) {
    store_.Put(keys::kCertified + identity->serial + "/" + origin, "");
    serials.insert(identity->serial);
    for (const std::string& adopted : body.adopts()) {
      store_.Put(absl::StrCat(keys::kAdopter, adopted, origin), "");
      const std::optional<v1::OriginBody> stored = Get(adopted);
      if (stored && !CheckCertified(*stored, *credentials_).ok()) Adopts(body, adopted, *stored, serials);
    }
  } else {
    for (const Store::Row& row : store_.Scan(keys::kAdopter + origin)) {
      vouched |= Adopts(Get(row.key).value_or(v1::OriginBody()), origin, body, serials);
    }
  }
  if (!vouched) return About("an origin called " + body.name(), identity.status());
  store_.Put(keys::kVouched + origin, credentials_->authority_fingerprint);
  return serials;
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
  constexpr size_t kMaxOrigins = 4500;  // What one record holds. Of more, those that wrote least are retired whole.
  std::vector<RecordId> lasts;
  for (const Store::Row& row : store_.Scan(keys::kCertified + serial + "/"))
    lasts.push_back(MakeId(row.key, LastSequence(row.key)));
  std::ranges::stable_sort(lasts, std::greater(), SequenceOf);
  lasts.resize(std::min(lasts.size(), kMaxOrigins));
  v1::RevocationBody body;
  body.set_serial(serial);
  body.mutable_last_records()->Assign(lasts.begin(), lasts.end());
  return body;
}

void Origins::AddRevocation(const RecordId& id, const v1::RevocationBody& body) {
  store_.Put(keys::kRevoked + body.serial() + "/" + id, body.SerializeAsString());
}

std::vector<RecordId> Origins::FirstRevokedRecords(const std::string& serial) const {
  std::vector<RecordId> firsts;
  for (const Store::Row& revocation : store_.Scan(keys::kRevoked + serial + "/")) {
    const auto body = Parsed<v1::RevocationBody>(revocation.value);
    std::map<std::string, uint64_t> lasts;
    for (const RecordId& id : body.last_records()) lasts[OriginOf(id)] = SequenceOf(id);
    for (const Store::Row& row : store_.Scan(keys::kCertified + serial + "/"))
      firsts.push_back(MakeId(row.key, lasts[row.key] + 1));
  }
  return firsts;
}

}  // namespace koalition
