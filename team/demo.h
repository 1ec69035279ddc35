#pragma once

#include <array>

#include "simulator/turntable.h"
#include "team/local_team.h"

namespace koalition {

inline constexpr std::array<const char*, 3> kDemoRobots = {"ada", "ben", "cyd"};

// What one of the demo's robots passes. One, two or three robots see each object, from sides that overlap.
std::vector<Pass> DemoPasses(uint64_t seed, size_t robot);
std::unique_ptr<FrameSource> DemoSource(uint64_t seed, size_t robot);

struct DemoResult {
  std::vector<v1::RobotAccuracy> accuracies;
  size_t objects = 0;
  size_t concepts = 0;
  cv::Mat picture;  // Of the concepts.
};

// Three robots learn drawn objects alone, and then share. Each is tested both times on a fourth camera's pictures.
absl::StatusOr<DemoResult> RunDemo(std::unique_ptr<Node> coordinator, CoordinatorOptions options, uint64_t seed);

}  // namespace koalition
