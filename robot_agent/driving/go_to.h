#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/landmarks/topological_map.h"
#include "robot_agent/driving/behaviour.h"

namespace koalition {

// Where a robot last saw each landmark, in its own frame of reference. Thread-safe.
class Fixes {
 public:
  struct Fix {
    std::string name;
    Pose pose;
    uint64_t number = 0;  // Counts from 1 over all fixes.
  };

  void Add(const std::string& name, const Pose& pose);

  // Those after that number, oldest first.
  std::vector<Fix> After(uint64_t number) const;

 private:
  mutable std::mutex mutex_;
  std::map<std::string, Fix> fixes_;
  uint64_t count_ = 0;
};

// Where a robot stands when it is at a landmark, as seen from that.
inline const Pose kBeforeLandmark{{1, 0}, kPi};

struct Destination {
  std::string title;
  std::set<std::string> landmarks;  // Whichever is nearest. With none, `beyond` is in the robot's own frame.
  std::optional<Pose> beyond;       // Where to go on to, as seen from the landmark.
};

// Drives along the map's edges. A selector gives the motors to one of three behaviours: following an edge, going round
// an obstacle, and re-localising. `fixes` must outlive it.
std::unique_ptr<Behaviour> MakeGoTo(TopologicalMap map, Destination destination, const Fixes& fixes);

}  // namespace koalition
