#pragma once

#include "common/base/files.h"
#include "common/journal/store.h"

namespace koalition {

// A data folder holds `format`, a line that gives this version, and `journal.sqlite`.
inline constexpr int kDataFormat = 1;

// A data folder that this process holds. The store must go before the lock.
struct DataFolder {
  Descriptor lock;
  std::unique_ptr<Store> store;
};

// Refuses, and does not touch, a folder that is in use or comes from a newer release. With `create`, it makes a
// missing one.
absl::StatusOr<DataFolder> OpenDataFolder(const Path& folder, bool create);

// Copies a data folder, which may be in use, to one that is new or empty. A copy that was cut short has no `format`,
// and so is never taken for a whole one.
absl::Status CopyDataFolder(const Path& from, const Path& to);

// The same, between a folder and PostgreSQL. The database may be in use in the first, and must be empty in the second.
absl::Status CopyDatabaseToFolder(const std::string& url, const Path& to);
absl::Status CopyFolderToDatabase(const Path& from, const std::string& url);

}  // namespace koalition
