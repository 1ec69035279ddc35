#include "common/journal/postgres_store.h"

#include <unordered_map>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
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

// Each commit lists the keys that it wrote, or "*" for many, so that the others can keep the rest of their caches.
constexpr int kListedCommits = 1000;
constexpr size_t kMaxListedBytes = 200'000;

constexpr size_t kMaxCachedRows = 20'000;
constexpr size_t kMaxCachedBytes = 2048;  // Of one row.

class PostgresStore : public Store {
 public:
  PostgresStore(std::string url, PostgresSession session) : url_(std::move(url)), session_(std::move(session)) {}

  absl::Status Transact(const std::function<absl::Status()>& work) override { return Within(kBeginWriting, work); }
  absl::Status Read(const std::function<absl::Status()>& work) override {
    return Within(absl::StrCat(kBeginReading, leads_ ? "" : kTakeTime), work);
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
    const bool has = !Run("SELECT 1 FROM koalition_entries WHERE key = $1", {key}).empty();
    if (!has) Remember(key, std::nullopt);
    return has;
  }

  void Put(absl::string_view key, absl::string_view value) override {
    if (IsCachedAs(key, value)) return;
    Write(
        "INSERT INTO koalition_entries AS old VALUES ($1, $2) "
        "ON CONFLICT (key) DO UPDATE SET value = $2 WHERE old.value <> $2 RETURNING 1",
        {key, value});
    Remember(key, value);
  }

  void Delete(absl::string_view key) override {
    if (IsCachedAs(key, std::nullopt)) return;
    Write("DELETE FROM koalition_entries WHERE key = $1 RETURNING 1", {key});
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

  // `sql` gives a row if it changed one.
  void Write(const char* sql, std::initializer_list<absl::string_view> values) {
    if (!Run(sql, values).empty() && written_.size() < kMaxListedBytes)
      absl::StrAppend(&written_, " ", absl::BytesToHexString(*values.begin()));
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
    const std::string script = absl::StrCat(
        begin,
        "SELECT commits, format || coalesce((SELECT string_agg(keys, '') FROM koalition_changes WHERE commits > ",
        commits_ < 0 ? INT64_MAX : commits_, "), '') FROM koalition_state");
    absl::StatusOr<std::vector<Row>> state = session_.RunScript(script);
    if (!state.ok()) {
      leads_ = false;
      ++reconnections_;
      ASSIGN_OR_RETURN(session_, PostgresSession::Open(url_));
      cache_.clear();
      state = session_.RunScript(script);
    }
    RETURN_IF_ERROR(state.status());
    int64_t commits = 0;
    const Row row = state->empty() ? Row() : std::move((*state)[0]);
    const std::vector<absl::string_view> words = absl::StrSplit(row.value, ' ');
    if (!absl::SimpleAtoi(row.key, &commits) || words[0] != absl::StrCat(kDataFormat))
      return fatal_ = absl::FailedPreconditionError("the database comes from a newer release; upgrade koalition");
    // Going on would give new records the ids of lost ones, which robots still hold.
    if (commits < commits_)
      return fatal_ = absl::FailedPreconditionError(
                 "the database has lost commits, as after a restore; start this server again");
    if (commits - commits_ >= kListedCommits) cache_.clear();
    for (size_t i = 1; i < words.size(); ++i)
      words[i] == "*" ? cache_.clear() : void(cache_.erase(absl::HexStringToBytes(words[i])));
    changed_elsewhere_ = std::exchange(commits_, commits) != commits;
    return absl::OkStatus();
  }

  std::string CommitScript() const {
    return absl::StrCat(
        "UPDATE koalition_state SET commits = commits + 1; DELETE FROM koalition_changes WHERE commits = ",
        commits_ + 1 - kListedCommits, "; INSERT INTO koalition_changes VALUES (", commits_ + 1, ", '",
        written_.size() < kMaxListedBytes ? written_ : " *", "'); COMMIT");
  }

  absl::Status Within(const std::string& begin, const std::function<absl::Status()>& work) {
    error_ = Begin(begin);
    written_.clear();
    const absl::Status done = error_.ok() ? work() : error_;
    absl::Status status = error_.ok() ? done : error_;
    const bool commit = status.ok() && !written_.empty();
    status.Update(session_.RunScript(commit ? CommitScript() : "ROLLBACK").status());
    if (status.ok() && commit) ++commits_;
    if (!status.ok() && (!written_.empty() || !error_.ok())) cache_.clear();
    return status;
  }

  const std::string url_;
  PostgresSession session_;
  absl::Status error_;  // Of the open transaction.
  absl::Status fatal_;
  int64_t commits_ = -1;
  uint64_t reconnections_ = 0;
  bool changed_elsewhere_ = false;
  std::string written_;  // By the open transaction, as it will list them.
  bool leads_ = false;
  std::unordered_map<std::string, std::optional<std::string>> cache_;  // Small rows.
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
                "CREATE TABLE IF NOT EXISTS koalition_changes (commits bigint PRIMARY KEY, keys text NOT NULL);"
                "CREATE TABLE IF NOT EXISTS koalition_state AS SELECT 0::bigint AS commits, ",
                kDataFormat, " AS format"))
            .status());
  }
  return std::make_unique<PostgresStore>(url, std::move(session));
}

}  // namespace koalition
