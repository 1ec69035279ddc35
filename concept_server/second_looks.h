#pragma once

#include <map>
#include <string>

#include "concept_server/roster.h"
#include "koalition/v1/api.pb.h"

namespace koalition {

// Asks the nearest free robot to look again at each confused object whose position is known. It has no thread.
class SecondLooks {
 public:
  SecondLooks(Node& node, Roster& roster, const Clock& clock) : node_(node), roster_(roster), clock_(clock) {}

  // Call every second or so.
  void Step();

 private:
  struct Asked {
    int times = 0;
    double seconds = 0;
    std::string robot;
    std::string order_id;
  };

  bool IsDue(const std::string& sighting) const;

  Node& node_;
  Roster& roster_;
  const Clock& clock_;
  double due_seconds_ = 0;
  std::map<std::string, Asked> asked_;  // By the confused sighting.
};

}  // namespace koalition
