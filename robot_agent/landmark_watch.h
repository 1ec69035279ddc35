#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "common/concepts/observer.h"
#include "common/knowledge/node.h"
#include "koalition/v1/api.pb.h"
#include "robot_agent/driving/go_to.h"
#include "robot_agent/driving/pilot.h"

namespace koalition {

// A robot's part in landmarks: it looks for them, writes each visit, and so measures the edges of the map. It has no
// thread. Call it from one, except for `fixes` and Report.
class LandmarkWatch {
 public:
  explicit LandmarkWatch(Node& node) : node_(node) {}

  // Searches a few frames a second. Returns the landmarks that have just come into sight.
  std::vector<v1::Detection> See(const Frame& frame, const Outlook& outlook, const std::string& place);

  // Writes the open visits.
  void Flush() { EndVisits(INFINITY); }

  // Says where the sighting's robot was from the latest landmark, if that was not long before.
  void Tie(NewSighting& sighting) const;

  // Of the latest search.
  const std::vector<v1::Detection>& in_sight() const { return in_sight_; }
  const Fixes& fixes() const { return fixes_; }
  void Report(v1::NodeStatus& status) const;

 private:
  // A landmark's stay in sight, as it was seen from nearest.
  struct Visit {
    std::string name;
    Whereabouts whereabouts;
    std::string place;
    std::optional<Pose> pose;
    double range_meters = INFINITY;
    double driven_meters = 0;
    double seen_seconds = 0;
  };

  void EndVisits(double before_seconds);

  Node& node_;
  Fixes fixes_;
  double due_seconds_ = 0;
  Point robot_;
  double driven_meters_ = 0;
  std::vector<v1::Detection> in_sight_;
  std::list<Visit> visits_;
  std::optional<Visit> previous_;  // The latest that ended, of those with a pose.

  mutable std::mutex mutex_;
  std::vector<std::string> names_;
};

}  // namespace koalition
