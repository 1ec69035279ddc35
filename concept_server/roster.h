#pragma once

#include <map>
#include <mutex>

#include "common/base/clock.h"
#include "koalition/v1/sync.pb.h"

namespace koalition {

// The robots' latest reports, in memory only, and who should be whose peer. Thread-safe.
class Roster {
 public:
  explicit Roster(const Clock& clock) : clock_(clock) {}

  v1::LiveReply Report(const v1::LiveReport& report, const std::string& caller_host);

  // The latest run of each robot, and any other run of that name that is going at the same time.
  std::vector<v1::NodeStatus> Robots() const;

 private:
  struct Run {
    v1::NodeStatus status;
    double first_seconds = 0;
    double last_seconds = 0;
  };
  using Key = std::pair<std::string, std::string>;  // Name and run.

  v1::LiveReply PeersOf(const Key& key) const;

  const Clock& clock_;
  mutable std::mutex mutex_;
  std::map<Key, Run> runs_;
};

}  // namespace koalition
