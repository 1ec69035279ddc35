#include "common/journal/sqlite_store.h"

#include <sqlite3.h>

#include <cerrno>
#include <map>

namespace koalition {
namespace {

constexpr int kPatienceMillis = 1000;  // For another process's lock.

// One connection, whose first error sticks until it is taken.
class Database {
 public:
  Database(const Path& file, int flags, const char* vfs) : file_(file) {
    Note(sqlite3_open_v2(file.c_str(), &connection_, flags | SQLITE_OPEN_NOMUTEX, vfs));
    SetPatience(kPatienceMillis);
    // Keep the log's files after closing: on a full disk they could not be made again, and nothing could be read.
    int persist = 1;
    if (!failed()) sqlite3_file_control(connection_, "main", SQLITE_FCNTL_PERSIST_WAL, &persist);
  }
  Database(const Database&) = delete;
  ~Database() {
    for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
    sqlite3_close(connection_);
  }

  // Runs one statement, and returns the first two columns of up to `limit` rows. `sql` must be a literal.
  std::vector<Store::Row> Run(const char* sql, std::initializer_list<absl::string_view> values = {}, size_t limit = 1) {
    std::vector<Store::Row> rows;
    sqlite3_stmt*& statement = statements_[sql];
    if (error_.ok() && statement == nullptr) Note(sqlite3_prepare_v2(connection_, sql, -1, &statement, nullptr));
    if (!error_.ok()) return rows;
    int index = 0;
    for (const absl::string_view value : values) {
      sqlite3_bind_blob64(statement, ++index, value.empty() ? "" : value.data(), value.size(), SQLITE_STATIC);
    }
    const auto column = [&](int i) {
      const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, i));
      return bytes == nullptr ? std::string() : std::string(bytes, sqlite3_column_bytes(statement, i));
    };
    while (rows.size() < limit && sqlite3_step(statement) == SQLITE_ROW) rows.push_back({column(0), column(1)});
    Note(sqlite3_reset(statement));
    if (!error_.ok()) rows.clear();
    return rows;
  }

  void SetPatience(int millis) { sqlite3_busy_timeout(connection_, millis); }
  absl::Status TakeError() { return std::exchange(error_, absl::OkStatus()); }
  bool failed() const { return !error_.ok(); }
  bool in_transaction() const { return sqlite3_get_autocommit(connection_) == 0; }

 private:
  void Note(int code) {
    if (code == SQLITE_OK) return;
    const bool damaged = code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
    const auto kind = code == SQLITE_FULL ? absl::StatusCode::kResourceExhausted
                      : damaged           ? absl::StatusCode::kDataLoss
                                          : absl::StatusCode::kInternal;
    error_ = absl::Status(
        kind,
        absl::StrCat(file_.string(), ": ", sqlite3_errmsg(connection_),
                     code == SQLITE_IOERR && sqlite3_system_errno(connection_) == ENOSPC ? "; the disk is full" : ""));
  }

  Path file_;
  sqlite3* connection_ = nullptr;
  std::map<const char*, sqlite3_stmt*> statements_;
  absl::Status error_;
};

class SqliteStore : public Store {
 public:
  SqliteStore(const Path& file, const char* vfs) : database_(file, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, vfs) {}

  absl::Status Prepare() {
    database_.Run("PRAGMA journal_mode = WAL");
    database_.Run("PRAGMA synchronous = FULL");
    database_.Run("PRAGMA secure_delete = ON");
    database_.Run("PRAGMA cache_size = -16000");  // In KiB.
    database_.Run("PRAGMA journal_size_limit = 8000000");
    database_.Run("CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY NOT NULL, value BLOB NOT NULL)");
    return database_.TakeError();
  }

  absl::Status Transact(const std::function<absl::Status()>& work) override {
    database_.Run("BEGIN");
    const absl::Status status = work();
    if (status.ok()) database_.Run("COMMIT");
    // The store's own error comes first: whatever `work` concluded from missing rows is a consequence.
    absl::Status error = database_.TakeError();
    if (database_.in_transaction()) database_.Run("ROLLBACK");
    error.Update(status);
    error.Update(database_.TakeError());
    return error;
  }

  std::optional<std::string> Get(absl::string_view key) override {
    std::vector<Row> rows = database_.Run("SELECT 1, value FROM entries WHERE key = ?", {key});
    return rows.empty() ? std::nullopt : std::optional(std::move(rows[0].value));
  }

  bool Has(absl::string_view key) override {
    return !database_.Run("SELECT 1, 1 FROM entries WHERE key = ?", {key}).empty();
  }

  void Put(absl::string_view key, absl::string_view value) override {
    database_.Run("INSERT INTO entries VALUES (?1, ?2) ON CONFLICT DO UPDATE SET value = ?2 WHERE value != ?2",
                  {key, value});
  }

  void Delete(absl::string_view key) override { database_.Run("DELETE FROM entries WHERE key = ?", {key}); }

  std::vector<Row> Scan(absl::string_view prefix, absl::string_view from, size_t limit) override {
    std::vector<Row> rows = database_.Run("SELECT key, value FROM entries WHERE key >= ? AND key < ? ORDER BY key",
                                          {absl::StrCat(prefix, from), End(prefix)}, limit);
    for (Row& row : rows) row.key.erase(0, prefix.size());
    return rows;
  }

  std::optional<Row> Floor(absl::string_view prefix, absl::string_view to) override {
    std::vector<Row> rows =
        database_.Run("SELECT key, value FROM entries WHERE key >= ? AND key <= ? ORDER BY key DESC",
                      {prefix, absl::StrCat(prefix, to)});
    if (rows.empty()) return std::nullopt;
    return Row{rows[0].key.substr(prefix.size()), std::move(rows[0].value)};
  }

  // Deleted rows are zeroed in the database, but the write-ahead log still has their old pages.
  absl::Status Scrub() override {
    database_.SetPatience(0);  // Waiting for a backup would stall the node.
    const std::vector<Row> result = database_.Run("PRAGMA wal_checkpoint(TRUNCATE)");
    database_.SetPatience(kPatienceMillis);
    RETURN_IF_ERROR(database_.TakeError());
    return result.empty() || result[0].key == "0" ? absl::OkStatus()
                                                  : absl::UnavailableError("a backup is reading the store");
  }

  absl::Status Check() override {
    const std::vector<Row> result = database_.Run("PRAGMA integrity_check(1)");
    RETURN_IF_ERROR(database_.TakeError());
    return result.empty() || result[0].key == "ok" ? absl::OkStatus()
                                                   : absl::DataLossError("the database is damaged: " + result[0].key);
  }

 private:
  Database database_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> OpenSqliteStore(const Path& file, const char* vfs) {
  auto store = std::make_unique<SqliteStore>(file, vfs);
  RETURN_IF_ERROR(store->Prepare());
  return store;
}

absl::Status CopySqliteStore(const Path& from, const Path& to) {
  Database database(from, SQLITE_OPEN_READONLY, nullptr);
  database.Run("PRAGMA synchronous = FULL");
  database.Run("VACUUM INTO CAST(? AS TEXT)", {std::filesystem::absolute(to).string()});
  return database.TakeError();
}

}  // namespace koalition
