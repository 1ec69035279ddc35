#include "common/journal/postgres.h"

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "common/base/status.h"
#include "common/journal/crypto.h"

namespace koalition {

absl::StatusOr<PostgresSession> PostgresSession::Open(const std::string& url) {
  // An @ or a / in a password puts the rest of it in another part, which an error would then quote.
  const auto parts = Own(PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  bool sound = parts != nullptr;
  for (const PQconninfoOption* part = parts.get(); sound && part->keyword != nullptr; ++part) {
    const absl::string_view name = part->keyword;
    sound = (name != "host" && name != "dbname") || !absl::StrContains(absl::NullSafeStringView(part->val), '@');
  }
  RETURN_IF_ERROR(Require(
      sound,
      "the database is not a URL such as postgresql://USER@HOST/NAME; in a password, write @ as %40 and / as %2F"));
  // The URL's own settings come later, and so win.
  const char* names[] = {"connect_timeout",
                         "tcp_user_timeout",
                         "keepalives_idle",
                         "keepalives_interval",
                         "application_name",
                         "dbname",
                         nullptr};
  const char* values[] = {"3", "5000", "2", "1", "koalition", url.c_str(), nullptr};
  PostgresSession session(PQconnectdbParams(names, values, 1));
  if (PQstatus(session.get()) != CONNECTION_OK) return session.Fault("");
  PQsetNoticeProcessor(
      session.get(), [](void*, const char*) {}, nullptr);
  RETURN_IF_ERROR(
      session
          .RunScript("SET idle_session_timeout = '4s'; SET idle_in_transaction_session_timeout = '4s'; SET "
                     "tcp_user_timeout = '4s';"
                     "SET lock_timeout = '20s'; SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off;"
                     "SET plan_cache_mode = force_generic_plan;"
                     "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') "
                     "= 'off'")
          .status());
  return session;
}

absl::Status PostgresSession::Fault(absl::string_view state) const {
  const auto code = state == "53100"                  ? absl::StatusCode::kResourceExhausted
                    : absl::StartsWith(state, "XX00") ? absl::StatusCode::kDataLoss
                                                      : absl::StatusCode::kUnavailable;
  const auto words = absl::StrSplit(PQerrorMessage(get()), absl::ByAnyChar(" \t\n"), absl::SkipEmpty());
  return {code, "the database: " + absl::StrJoin(words, " ")};
}

absl::StatusOr<PostgresSession::Rows> PostgresSession::Take(PGresult* result) const {
  const auto owner = Own(result, PQclear);
  if (PQresultStatus(result) != PGRES_TUPLES_OK && PQresultStatus(result) != PGRES_COMMAND_OK)
    return Fault(absl::NullSafeStringView(PQresultErrorField(result, PG_DIAG_SQLSTATE)));
  const auto cell = [&](int row, int column) {
    return column < PQnfields(result) ? std::string(PQgetvalue(result, row, column), PQgetlength(result, row, column))
                                      : "";
  };
  Rows rows;
  for (int row = 0; row < PQntuples(result); ++row) rows.push_back({cell(row, 0), cell(row, 1)});
  return rows;
}

absl::StatusOr<PostgresSession::Rows> PostgresSession::Run(const char* sql,
                                                           std::initializer_list<absl::string_view> values) {
  if (!prepared_.contains(sql)) {
    const std::string name = absl::StrCat("s", prepared_.size());
    RETURN_IF_ERROR(Take(PQprepare(get(), name.c_str(), sql, 0, nullptr)).status());
    prepared_[sql] = name;
  }
  std::vector<const char*> starts;
  std::vector<int> sizes;
  for (const absl::string_view value : values)
    starts.push_back(value.empty() ? "" : value.data()), sizes.push_back(static_cast<int>(value.size()));
  const std::vector<int> binary(values.size(), 1);
  return Take(PQexecPrepared(get(), prepared_[sql].c_str(), static_cast<int>(values.size()), starts.data(),
                             sizes.data(), binary.data(), 1));
}

absl::StatusOr<PostgresSession::Rows> PostgresSession::RunScript(const std::string& sql) {
  return Take(PQexec(get(), sql.c_str()));
}

}  // namespace koalition
