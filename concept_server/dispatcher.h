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

  // Takes the stops that are stored, after a time when another server may have changed them unheard. False if it
  // cannot.
  bool ReloadStops();

  // Call every second. Stores which robots have a base, so that a stop can name those that are missing after a restart.
  void RememberBodies();

 private:
  absl::StatusOr<std::vector<std::string>> Addressees(const v1::OrderRobotsRequest& request);

  Node& node_;
  Roster& roster_;
  const double started_seconds_;
  std::mutex sending_mutex_;
  std::mutex storing_mutex_;
  std::atomic<bool> unstored_ = false;
  std::mutex mutex_;
  std::set<std::string> bodies_;
};

}  // namespace koalition
