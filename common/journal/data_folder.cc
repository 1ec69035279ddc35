#include "common/journal/data_folder.h"

#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "common/journal/postgres_store.h"
#include "common/journal/sqlite_store.h"

namespace koalition {
namespace {

constexpr char kFormatFile[] = "format";
constexpr char kStoreFile[] = "journal.sqlite";
constexpr char kFormatLabel[] = "koalition data ";

absl::Status CheckFormat(const Path& folder) {
  if (!Exists(folder / kFormatFile)) {
    return absl::NotFoundError(
        absl::StrCat(folder.string(), " is not a data folder; `learn`, `server` and `agent` make one"));
  }
  ASSIGN_OR_RETURN(const std::string line, ReadFile(folder / kFormatFile, 100));
  int format = 0;
  RETURN_IF_ERROR(Require(absl::SimpleAtoi(absl::StripPrefix(line, kFormatLabel), &format) && format > 0,
                          (folder / kFormatFile).string(), " is damaged"));
  if (format <= kDataFormat) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(folder.string(), " comes from a newer release (data format ",
                                                    format, "; this one reads ", kDataFormat, "); upgrade koalition"));
}

absl::Status CheckHasData(const Path& folder) {
  RETURN_IF_ERROR(CheckFormat(folder));
  std::error_code error;
  if (std::filesystem::file_size(folder / kStoreFile, error) > 0 && !error) return absl::OkStatus();
  return absl::DataLossError((folder / kStoreFile).string() + " is missing or empty");
}

absl::Status WriteFormat(const Path& folder) {
  return WriteFile(folder / kFormatFile, absl::StrCat(kFormatLabel, kDataFormat, "\n"));
}

// What robots have seen is private to the user who runs them.
absl::Status MakePrivateFolder(const Path& folder) {
  if (Exists(folder)) return absl::OkStatus();
  RETURN_IF_ERROR(MakeFolder(folder));
  std::error_code ignored;  // Some file systems have no permissions.
  std::filesystem::permissions(folder, std::filesystem::perms::owner_all, ignored);
  return SyncFolder(folder / "..");
}

// Has `copy` write the store of a new data folder.
absl::Status FillNewFolder(const Path& to, const std::function<absl::Status(const Path& file)>& copy) {
  RETURN_IF_ERROR(MakePrivateFolder(to));
  ASSIGN_OR_RETURN(const Descriptor lock, LockFolder(to));
  if (Exists(to / kFormatFile) || Exists(to / kStoreFile)) {
    return absl::AlreadyExistsError(absl::StrCat(to.string(), " holds data already; choose a new folder"));
  }
  if (absl::Status copied = copy(to / kStoreFile); !copied.ok()) {
    std::error_code ignored;
    for (const char* suffix : {"", "-wal", "-shm"})
      std::filesystem::remove((to / kStoreFile).string() + suffix, ignored);
    return About("cannot copy to " + to.string(), copied);
  }
  return WriteFormat(to);
}

// One moment of `from`, in one transaction of `to`.
absl::Status CopyRows(Store& from, Store& to) {
  return to.Transact([&] {
    if (!to.Scan("", "", 1).empty())
      return absl::AlreadyExistsError("the database holds a team already; choose a new one");
    return from.Read([&] {
      for (auto rows = from.Scan("", "", 64); !rows.empty(); rows = from.Scan("", rows.back().key + '\0', 64)) {
        for (const Store::Row& row : rows) to.Put(row.key, row.value);
      }
      return absl::OkStatus();
    });
  });
}

}  // namespace

absl::StatusOr<DataFolder> OpenDataFolder(const Path& folder, bool create) {
  RETURN_IF_ERROR(create ? MakePrivateFolder(folder) : CheckHasData(folder));
  DataFolder opened;
  ASSIGN_OR_RETURN(opened.lock, LockFolder(folder));
  if (!Exists(folder / kFormatFile) && !Exists(folder / kStoreFile)) RETURN_IF_ERROR(WriteFormat(folder));
  RETURN_IF_ERROR(CheckFormat(folder));
  ASSIGN_OR_RETURN(opened.store, OpenSqliteStore(folder / kStoreFile));
  return opened;
}

absl::Status CopyDataFolder(const Path& from, const Path& to) {
  RETURN_IF_ERROR(CheckHasData(from));
  return FillNewFolder(to, [&](const Path& file) { return CopySqliteStore(from / kStoreFile, file); });
}

absl::Status CopyDatabaseToFolder(const std::string& url, const Path& to) {
  ASSIGN_OR_RETURN(const auto database, OpenPostgresStore(url, false));
  return FillNewFolder(to, [&](const Path& file) {
    ASSIGN_OR_RETURN(const auto copy, OpenSqliteStore(file));
    return CopyRows(*database, *copy);
  });
}

absl::Status CopyFolderToDatabase(const Path& from, const std::string& url) {
  ASSIGN_OR_RETURN(const DataFolder folder, OpenDataFolder(from, false));
  ASSIGN_OR_RETURN(const auto database, OpenPostgresStore(url, true));
  return CopyRows(*folder.store, *database);
}

}  // namespace koalition
