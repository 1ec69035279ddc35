#include <sqlite3.h>

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "common/base/status.h"
#include "robot_agent/bags/bag_file.h"

namespace koalition {

namespace {

using Statement = std::shared_ptr<sqlite3_stmt>;

std::string Column(const Statement& statement, int column) {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement.get(), column));
  return {bytes, bytes + sqlite3_column_bytes(statement.get(), column)};
}

class SqliteBag : public BagFile {
 public:
  explicit SqliteBag(const Path& path) {
    sqlite3_open_v2(absolute(path).c_str(), &database_, SQLITE_OPEN_READONLY, nullptr);
    sqlite3_limit(database_, SQLITE_LIMIT_LENGTH, kMaxBagBytes);
    sqlite3_db_config(database_, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);  // One could run for ever.
  }
  ~SqliteBag() override { sqlite3_close_v2(database_); }

  absl::StatusOr<std::map<std::string, std::string>> Topics() override {
    const Statement statement = Prepare("SELECT name, type FROM topics");
    RETURN_IF_ERROR(Require(statement != nullptr, "it is no ROS 2 bag: ", sqlite3_errmsg(database_)));
    std::map<std::string, std::string> types;
    while (sqlite3_step(statement.get()) == SQLITE_ROW) types[Column(statement, 0)] = Column(statement, 1);
    return types;
  }

  absl::StatusOr<std::optional<BagMessage>> Next(const std::string& topic) override {
    if (!messages_ && !ended_) {
      messages_ = Prepare(
          "SELECT timestamp, data FROM messages WHERE topic_id IN (SELECT id FROM topics WHERE name = ?) ORDER BY "
          "timestamp");
      sqlite3_bind_text(messages_.get(), 1, topic.c_str(), -1, SQLITE_TRANSIENT);
    }
    const int result = ended_ ? SQLITE_DONE : sqlite3_step(messages_.get());
    if (result == SQLITE_ROW)
      return BagMessage{static_cast<uint64_t>(sqlite3_column_int64(messages_.get(), 0)), Column(messages_, 1)};
    ended_ = true;
    RETURN_IF_ERROR(Require(result == SQLITE_DONE, "its messages cannot be read: ", sqlite3_errmsg(database_)));
    return std::nullopt;
  }

 private:
  Statement Prepare(const char* sql) {
    sqlite3_stmt* statement = nullptr;
    sqlite3_prepare_v2(database_, sql, -1, &statement, nullptr);
    return {statement, sqlite3_finalize};
  }

  sqlite3* database_ = nullptr;
  Statement messages_;
  bool ended_ = false;
};

}  // namespace

absl::StatusOr<std::unique_ptr<BagFile>> OpenSqliteBag(const Path& path) { return std::make_unique<SqliteBag>(path); }

}  // namespace koalition
