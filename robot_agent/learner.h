#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "common/concepts/observer.h"
#include "common/knowledge/judging.h"

namespace koalition {

// An agent's part in learning. It writes the robot's sightings, and fuses provisionally whatever has no verdict yet,
// so that the robot never waits for the coordinator. It has no thread. Thread-safe.
class Learner {
 public:
  explicit Learner(Node& node) : node_(node) {}

  // Writes a sighting, or a repeat if the team has its views. Returns why it became neither, or null. If the disk
  // refuses it, it waits in memory for Step.
  const char* Submit(const NewSighting& sighting);

  // Call when the journal has changed, and every second. Does one batch of work, and returns whether there may be more.
  bool Step();

  // How many sightings wait for the disk.
  size_t unwritten() const;

 private:
  struct Draft {
    uint64_t track = 0;
    std::string key;
    std::string blob;
    v1::SightingBody body;
    v1::VerdictBody verdict;
  };

  bool LooksIgnored(const NewSighting& sighting);
  absl::Status Write(const Draft& draft);
  void WriteDrafts();
  absl::StatusOr<bool> FuseProvisionally();
  absl::Status SendWantedViews();

  Node& node_;
  mutable std::mutex mutex_;
  std::deque<Draft> drafts_;
  std::map<uint64_t, RecordId> latest_of_track_;
};

}  // namespace koalition
