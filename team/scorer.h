#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>

#include "koalition/v1/cli.pb.h"
#include "team/simulation.h"

namespace koalition {

// Compares what a simulation's coordinator knows with the ground truth.
class Scorer {
 public:
  explicit Scorer(const Simulation& simulation) : simulation_(simulation) {}

  // Sightings from before the simulation would have no ground truth.
  static absl::Status CheckEmpty(Node& coordinator) {
    return Require(coordinator.library()->concepts.empty(),
                   "a simulation needs a data folder that has no concepts yet");
  }

  // Call after each step, so that it sees when things are learned, and each confusion while it is open.
  absl::Status Watch();

  absl::StatusOr<v1::SimulationResult> Result();

  // The object that most of a concept's sightings show; -1 for none. By concept id, as of the latest call above.
  const std::map<std::string, int>& object_of() const { return object_of_; }

  const std::set<int>& learned() const { return learned_; }

 private:
  struct Shown {
    int object = -1;
    double error_meters = 0;
  };

  absl::Status Count();
  Shown Identify(const v1::Sighting& sighting) const;
  void CountConfusions(const Tables& tables);

  const Simulation& simulation_;
  uint64_t head_ = 0;
  std::map<std::string, Shown> shown_;  // By sighting id.
  std::map<std::string, int> object_of_;
  std::set<int> learned_;
  std::set<std::pair<std::string, std::string>> confusions_;  // Pairs of sighting ids.
  v1::SimulationResult result_;
};

}  // namespace koalition
