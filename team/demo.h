#pragma once

#include "team/scorer.h"

namespace koalition {

struct DemoResult {
  std::vector<v1::RobotAccuracy> accuracies;
  v1::SimulationResult counts;
  size_t concepts = 0;
  cv::Mat picture;  // The map, above the concepts.
};

// Three robots explore a simulated building. Each is then tested on a fourth camera's pictures of the objects, with its
// own sightings alone and with the team's.
absl::StatusOr<DemoResult> RunDemo(std::unique_ptr<Node> coordinator, const VerdictHandler& on_verdict, uint64_t seed);

}  // namespace koalition
