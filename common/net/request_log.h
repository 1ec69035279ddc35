#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>

#include "common/knowledge/node.h"

namespace koalition {

// Carries out each request that has an id at most once. The id is stored before the work starts, so that holds across
// restarts. Answers stay in memory only, because they may tell of what is later forgotten. Thread-safe.
class RequestLog {
 public:
  using Answer = absl::StatusOr<std::string>;

  explicit RequestLog(Node& node) : node_(node) {}

  // `request` is all that was asked; the same id with another one is an error. A retry waits for the first try.
  Answer Once(const std::string& id, const std::string& request, const std::function<Answer()>& work);

 private:
  struct Known {
    std::string request_hash;
    std::optional<Answer> answer;  // Nothing while it runs.
  };

  Node& node_;
  std::mutex mutex_;
  std::condition_variable answered_;
  std::map<std::string, Known> known_;
  std::deque<std::pair<std::string, size_t>> oldest_first_;  // Answered ids, and their answers' sizes.
  size_t bytes_ = 0;
};

}  // namespace koalition
