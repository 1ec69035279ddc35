#include "common/journal/postgres_store.h"

#include <unordered_map>

#include "absl/strings/numbers.h"
#include "common/base/status.h"
#include "common/journal/data_folder.h"
#include "common/journal/postgres.h"

namespace koalition {

namespace {

// Advisory locks are (7421, 1) for writing and (7421, 2) for leading. Each statement of a writer sees the latest
// commit.
constexpr char kBeginWriting[] = "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(7421, 1);";
constexpr char kBeginReading[] = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;";
constexpr char kTakeTime[] = "SET LOCAL idle_in_transaction_session_timeout = '10min';";  // For one who holds no lock.
constexpr char kState[] = "SELECT commits, format FROM koalition_state";

constexpr size_t kMaxCachedRows = 20'000;
constexpr size_t kMaxCachedBytes = 2048;  // Of one row.

class PostgresStore : public Store {
 public:
  PostgresStore(std::string url, PostgresSession session) : url_(std::move(url)), session_(std::move(session)) {}

  absl::Status Transact(const std::function<absl::Status()>& work) override {
    return Within(absl::StrCat(kBeginWriting, kState), work);
  }
  absl::Status Read(const std::function<absl::Status()>& work) override {
    return Within(absl::StrCat(kBeginReading, leads_ ? "" : kTakeTime, kState), work);
  }
  uint64_t reconnections() const override { return reconnections_; }
  bool ChangedElsewhere() const override { return changed_elsewhere_; }

  // The lock belongs to the session that writes, so a leader that has lost one has lost the other.
  bool Leads() override {
    if (!leads_)
      leads_ = !Run("SELECT set_config('idle_in_transaction_session_timeout', '4s', true) WHERE "
                    "pg_try_advisory_lock(7421, 2)")
                    .empty();
    return leads_ && error_.ok();
  }

  std::optional<std::string> Get(absl::string_view key) override {
    if (const auto hit = cache_.find(std::string(key)); hit != cache_.end() && error_.ok()) return hit->second;
    std::vector<Row> rows = Run("SELECT value FROM koalition_entries WHERE key = $1", {key});
    std::optional<std::string> value = rows.empty() ? std::nullopt : std::optional(std::move(rows[0].key));
    return Remember(key, value), value;
  }

  bool Has(absl::string_view key) override {
    if (cache_.contains(std::string(key))) return Get(key).has_value();
    return !Run("SELECT 1 FROM koalition_entries WHERE key = $1", {key}).empty();
  }

  void Put(absl::string_view key, absl::string_view value) override {
    if (IsCachedAs(key, value)) return;
    dirty_ |= !Run("INSERT INTO koalition_entries AS old VALUES ($1, $2) "
                   "ON CONFLICT (key) DO UPDATE SET value = $2 WHERE old.value <> $2 RETURNING 1",
                   {key, value})
                   .empty();
    Remember(key, value);
  }

  void Delete(absl::string_view key) override {
    if (IsCachedAs(key, std::nullopt)) return;
    dirty_ |= !Run("DELETE FROM koalition_entries WHERE key = $1 RETURNING 1", {key}).empty();
    Remember(key, std::nullopt);
  }

  std::vector<Row> Scan(absl::string_view prefix, absl::string_view from, size_t limit) override {
    std::vector<Row> rows =
        Run("SELECT key, value FROM koalition_entries WHERE key >= $1 AND key < $2 ORDER BY key LIMIT $3",
            {absl::StrCat(prefix, from), End(prefix), EncodeNumber(limit)});
    for (Row& row : rows) row.key.erase(0, prefix.size());
    return rows;
  }

  std::optional<Row> Floor(absl::string_view prefix, absl::string_view to) override {
    std::vector<Row> rows =
        Run("SELECT key, value FROM koalition_entries WHERE key >= $1 AND key <= $2 ORDER BY key DESC LIMIT 1",
            {prefix, absl::StrCat(prefix, to)});
    if (rows.empty()) return std::nullopt;
    return Row{rows[0].key.substr(prefix.size()), std::move(rows[0].value)};
  }

  // Its files are the database's own business.
  absl::Status Scrub() override { return absl::OkStatus(); }
  absl::Status Check() override { return absl::OkStatus(); }

 private:
  std::vector<Row> Run(const char* sql, std::initializer_list<absl::string_view> values = {}) {
    if (!error_.ok()) return {};
    absl::StatusOr<std::vector<Row>> rows = session_.Run(sql, values);
    error_ = rows.status();
    return std::move(rows).value_or(std::vector<Row>());
  }

  bool IsCachedAs(absl::string_view key, std::optional<absl::string_view> value) const {
    const auto hit = cache_.find(std::string(key));
    return hit != cache_.end() && hit->second == value;
  }

  void Remember(absl::string_view key, std::optional<absl::string_view> value) {
    if (cache_.size() >= kMaxCachedRows) cache_.clear();
    cache_.erase(std::string(key));
    if (value.value_or("").size() <= kMaxCachedBytes) cache_.emplace(key, value);
  }

  absl::Status Begin(const std::string& begin) {
    RETURN_IF_ERROR(fatal_);
    absl::StatusOr<std::vector<Row>> state = session_.RunScript(begin);
    if (!state.ok()) {
      leads_ = false;
      ++reconnections_;
      ASSIGN_OR_RETURN(session_, PostgresSession::Open(url_));
      state = session_.RunScript(begin);
    }
    RETURN_IF_ERROR(state.status());
    int64_t commits = 0;
    if (state->size() != 1 || !absl::SimpleAtoi((*state)[0].key, &commits) ||
        (*state)[0].value != absl::StrCat(kDataFormat))
      return fatal_ = absl::FailedPreconditionError("the database comes from a newer release; upgrade koalition");
    // Going on would give new records the ids of lost ones, which robots still hold.
    if (commits < commits_)
      return fatal_ = absl::FailedPreconditionError(
                 "the database has lost commits, as after a restore; start this server again");
    changed_elsewhere_ = std::exchange(commits_, commits) != commits;
    if (changed_elsewhere_) cache_.clear();
    return absl::OkStatus();
  }

  absl::Status Within(const std::string& begin, const std::function<absl::Status()>& work) {
    error_ = Begin(begin);
    dirty_ = false;
    const absl::Status done = error_.ok() ? work() : error_;
    absl::Status status = error_.ok() ? done : error_;
    const bool commit = status.ok() && dirty_;
    status.Update(
        session_.RunScript(commit ? "UPDATE koalition_state SET commits = commits + 1; COMMIT" : "ROLLBACK").status());
    if (status.ok() && commit) ++commits_;
    if (!status.ok() && (dirty_ || !error_.ok())) cache_.clear();
    return status;
  }

  const std::string url_;
  PostgresSession session_;
  absl::Status error_;  // Of the open transaction.
  absl::Status fatal_;
  int64_t commits_ = -1;
  uint64_t reconnections_ = 0;
  bool changed_elsewhere_ = false;
  bool dirty_ = false;
  bool leads_ = false;
  std::unordered_map<std::string, std::optional<std::string>> cache_;  // Small rows, until another process writes.
};

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> OpenPostgresStore(const std::string& url, bool create) {
  ASSIGN_OR_RETURN(PostgresSession session, PostgresSession::Open(url));
  ASSIGN_OR_RETURN(const auto found, session.RunScript("SELECT 1 WHERE to_regclass('koalition_state') IS NOT NULL"));
  if (found.empty() && !create)
    return absl::NotFoundError("the database holds no team; `server` and `restore` make one");
  if (found.empty()) {
    RETURN_IF_ERROR(
        session
            .RunScript(absl::StrCat(
                "SELECT pg_advisory_xact_lock(7421, 1);"
                "CREATE TABLE IF NOT EXISTS koalition_entries (key bytea PRIMARY KEY, value bytea NOT NULL);"
                "ALTER TABLE koalition_entries ALTER value SET STORAGE EXTERNAL;"
                "CREATE TABLE IF NOT EXISTS koalition_state AS SELECT 0::bigint AS commits, ",
                kDataFormat, " AS format"))
            .status());
  }
  return std::make_unique<PostgresStore>(url, std::move(session));
}

}  // namespace koalition
