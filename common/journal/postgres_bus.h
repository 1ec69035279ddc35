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
  struct Handlers {
    std::function<void(const std::string&)> on_message;  // From the others only.
    std::function<void()> on_connect;                    // Messages may have been missed.
  };

  PostgresBus(std::string url, Handlers handlers);

  // It never blocks. Without `keep`, the message is dropped if the database is out of reach.
  void Send(std::string message, bool keep);

 private:
  double Step();
  absl::Status Exchange();

  const std::string url_;
  const Handlers handlers_;
  const Descriptor bell_;  // Ends the wait for messages, when there is one to send.
  std::mutex mutex_;
  std::deque<std::pair<std::string, bool>> outbox_;
  std::optional<PostgresSession> session_;
  std::string partial_;
  Worker worker_{[this] { return Step(); }};
};

}  // namespace koalition
