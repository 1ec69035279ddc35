#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <optional>

#include "common/base/files.h"
#include "common/base/worker.h"
#include "common/journal/postgres.h"

namespace koalition {

// Carries live messages between the processes that share a database, by NOTIFY, on a session and a thread of its own.
// One sender's messages come in order, and none is stored. Thread-safe.
class PostgresBus {
 public:
  using Handler = std::function<void(const std::string&)>;

  // `on_message` hears the others only.
  PostgresBus(std::string url, Handler on_message);

  // It never blocks. While the database is out of reach, messages are lost.
  void Send(std::string message);

 private:
  double Step();
  absl::Status Exchange();

  const std::string url_;
  const Handler on_message_;
  const Descriptor bell_;  // Ends the wait for messages, when there is one to send.
  std::mutex mutex_;
  std::deque<std::string> outbox_;
  std::optional<PostgresSession> session_;
  std::string partial_;
  Worker worker_{[this] { return Step(); }};
};

}  // namespace koalition
