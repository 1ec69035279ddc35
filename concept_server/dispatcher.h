#pragma once

#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "concept_server/roster.h"
#include "koalition/v1/api.pb.h"

namespace koalition {

// Gives robots their orders, and keeps the operator's stops for those that are out of contact. Thread-safe.
class Dispatcher {
 public:
  Dispatcher(Node& node, Roster& roster);

  // As api.proto's OrderRobots.
  absl::StatusOr<v1::OrderRobotsResponse> Order(const v1::OrderRobotsRequest& request);

  // Call every second. Stores the stops that could not be, and takes those that other servers have stored unheard.
  void KeepStops();

  // Call every second. Stores which robots have a base, so that a stop can name those that are missing after a restart.
  void RememberBodies();

 private:
  absl::StatusOr<std::vector<std::string>> Addressees(const v1::OrderRobotsRequest& request);

  absl::Status Store(const std::vector<std::string>& robots, bool stopped);
  absl::Status StoreStops();

  Node& node_;
  Roster& roster_;
  const double started_seconds_;
  std::mutex sending_mutex_;
  std::mutex storing_mutex_;
  std::vector<std::string> unstored_;  // Stopped robots, under `sending_mutex_`.
  std::mutex mutex_;
  std::set<std::string> bodies_;
};

}  // namespace koalition
