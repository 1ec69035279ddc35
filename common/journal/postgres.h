#pragma once

#include <libpq-fe.h>

#include <map>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "common/journal/store.h"

namespace koalition {

// One session with PostgreSQL. The server ends it after 4 s of silence, and with it its locks, so a process that is
// paused or cut off holds up the others no longer than that. Not thread-safe.
class PostgresSession {
 public:
  using Rows = std::vector<Store::Row>;  // The first two columns.

  // Errors never quote the URL, which may hold a password.
  static absl::StatusOr<PostgresSession> Open(const std::string& url);

  // One statement, with its values and its result as bytes. `sql` must be a literal.
  absl::StatusOr<Rows> Run(const char* sql, std::initializer_list<absl::string_view> values = {});

  // Several statements in one round trip. Gives the last one's result, as text.
  absl::StatusOr<Rows> RunScript(const std::string& sql);

  PGconn* get() const { return connection_.get(); }

 private:
  explicit PostgresSession(PGconn* connection) : connection_(connection, PQfinish) {}
  absl::StatusOr<Rows> Take(PGresult* result) const;
  absl::Status Fault(absl::string_view state) const;

  std::unique_ptr<PGconn, void (*)(PGconn*)> connection_;
  std::map<const char*, std::string> prepared_;
};

}  // namespace koalition
