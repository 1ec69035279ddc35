#include "common/journal/postgres_bus.h"

#include <poll.h>
#include <sys/eventfd.h>

#include "absl/strings/escaping.h"
#include "common/base/status.h"

namespace koalition {

namespace {

constexpr size_t kPieceBytes = 7800;  // PostgreSQL takes 8,000.
constexpr size_t kMaxWaiting = 10'000;

}  // namespace

PostgresBus::PostgresBus(std::string url, Handler on_message)
    : url_(std::move(url)), on_message_(std::move(on_message)), bell_(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)) {}

void PostgresBus::Send(std::string message) {
  const std::lock_guard lock(mutex_);
  if (outbox_.size() >= kMaxWaiting) outbox_.pop_front();
  outbox_.push_back(std::move(message));
  eventfd_write(bell_.get(), 1);
}

double PostgresBus::Step() {
  if (Exchange().ok()) return 0;
  session_.reset();
  const std::lock_guard lock(mutex_);
  outbox_.clear();
  return 0.3;
}

// A message is base64 that ends in a full stop. Its pieces go in one transaction, so no other's come between them. Each
// starts with a number, because PostgreSQL would drop the second of two that are alike.
absl::Status PostgresBus::Exchange() {
  if (!session_) {
    ASSIGN_OR_RETURN(session_, PostgresSession::Open(url_));
    RETURN_IF_ERROR(session_->RunScript("LISTEN koalition; SET synchronous_commit = off").status());
    partial_.clear();
  }
  pollfd ready[] = {{bell_.get(), POLLIN}, {PQsocket(session_->get()), POLLIN}};
  poll(ready, 2, 500);
  eventfd_t rings = 0;
  eventfd_read(bell_.get(), &rings);

  std::unique_lock lock(mutex_);
  const auto batch = std::exchange(outbox_, {});
  lock.unlock();
  std::string sql = "SELECT 1";  // Even with nothing to send, so that the session is never silent.
  int count = 0;
  for (const std::string& message : batch) {
    const std::string text = absl::WebSafeBase64Escape(message) + '.';
    for (size_t at = 0; at < text.size(); at += kPieceBytes)
      absl::StrAppend(&sql, "; NOTIFY koalition, '", ++count, " ", text.substr(at, kPieceBytes), "'");
  }
  RETURN_IF_ERROR(session_->RunScript(sql).status());

  for (PGnotify* piece = nullptr; (piece = PQnotifies(session_->get())) != nullptr; PQfreemem(piece)) {
    if (piece->be_pid == PQbackendPID(session_->get())) continue;
    const std::string_view text = piece->extra;
    if (!(partial_ += text.substr(text.find(' ') + 1)).ends_with('.')) continue;
    partial_.pop_back();
    if (std::string message; absl::WebSafeBase64Unescape(std::exchange(partial_, ""), &message)) on_message_(message);
  }
  return absl::OkStatus();
}

}  // namespace koalition
