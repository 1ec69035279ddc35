#pragma once

#include "common/journal/record.h"

namespace koalition {

// A journal's blobs. Each is kept for as long as a record names it, and wanted while it is named but missing.
class Blobs {
 public:
  explicit Blobs(Store& store) : store_(store) {}

  std::optional<std::string> Get(const std::string& hash) const;
  bool Has(const std::string& hash) const;

  // The records that name it.
  std::vector<RecordId> Users(const std::string& hash) const;

  // The wanted blob with the lowest hash above `after`, with the largest size that any record gives it.
  std::optional<v1::BlobName> NextWanted(const std::string& after) const;
  bool IsWanted(const std::string& hash) const;

  // The rest is for the journal.
  void Reference(const v1::BlobName& blob, const RecordId& user);
  void Release(const std::string& hash, const RecordId& user);
  void Put(const std::string& hash, absl::string_view content);
  void StopWanting(const std::string& hash);

 private:
  Store& store_;
};

}  // namespace koalition
