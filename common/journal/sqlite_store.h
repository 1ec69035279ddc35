#pragma once

#include "common/base/files.h"
#include "common/journal/store.h"

namespace koalition {

// Opens the database, or makes it. `vfs` names SQLite's interface to the OS; tests pass one that fails.
absl::StatusOr<std::unique_ptr<Store>> OpenSqliteStore(const Path& file, const char* vfs = nullptr);

// Writes a consistent copy of a database, which a node may be using, to a new file.
absl::Status CopySqliteStore(const Path& from, const Path& to);

}  // namespace koalition
