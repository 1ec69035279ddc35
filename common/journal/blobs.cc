#include "common/journal/blobs.h"

#include "common/journal/keys.h"

namespace koalition {

std::optional<std::string> Blobs::Get(const std::string& hash) const { return store_.Get(keys::kBlob + hash); }

bool Blobs::Has(const std::string& hash) const { return store_.Has(keys::kBlob + hash); }

std::vector<RecordId> Blobs::Users(const std::string& hash) const {
  std::vector<RecordId> users;
  for (Store::Row& row : store_.Scan(keys::kBlobUser + hash)) users.push_back(std::move(row.key));
  return users;
}

std::optional<v1::BlobName> Blobs::NextWanted(const std::string& after) const {
  const std::vector<Store::Row> rows = store_.Scan(keys::kWanted, after + '\0', 1);
  if (rows.empty()) return std::nullopt;
  v1::BlobName blob;
  blob.set_hash(rows[0].key);
  blob.set_size(DecodeNumber(rows[0].value));
  return blob;
}

bool Blobs::IsWanted(const std::string& hash) const { return store_.Has(keys::kWanted + hash); }

void Blobs::Reference(const v1::BlobName& blob, const RecordId& user) {
  store_.Put(keys::kBlobUser + blob.hash() + user, "");
  const std::string wanted = keys::kWanted + blob.hash();
  if (!Has(blob.hash())) store_.Put(wanted, EncodeNumber(std::max<uint64_t>(blob.size(), GetNumber(store_, wanted))));
}

void Blobs::Release(const std::string& hash, const RecordId& user) {
  store_.Delete(keys::kBlobUser + hash + user);
  if (!store_.Scan(keys::kBlobUser + hash, "", 1).empty()) return;
  store_.Delete(keys::kBlob + hash);
  StopWanting(hash);
}

void Blobs::Put(const std::string& hash, absl::string_view content) {
  store_.Put(keys::kBlob + hash, content);
  StopWanting(hash);
}

void Blobs::StopWanting(const std::string& hash) { store_.Delete(keys::kWanted + hash); }

}  // namespace koalition
