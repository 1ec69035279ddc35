#pragma once

#include "concept_server/coordinator.h"
#include "robot_agent/agent.h"

namespace koalition {

// A coordinator and some agents in this process, talking gRPC on loopback. The agents keep their journals in memory.
class LocalTeam {
 public:
  struct Robot {
    std::string name;
    std::unique_ptr<FrameSource> source;
    std::unique_ptr<Annotator> annotator;  // May be null.
  };

  // `options.listen` is ignored: the coordinator takes a free port.
  static absl::StatusOr<std::unique_ptr<LocalTeam>> Start(std::unique_ptr<Node> coordinator, CoordinatorOptions options,
                                                          std::vector<Robot> robots);

  // Runs every robot's source to its end, each on a thread. `progress` gets the frames done and the total, or 0 for
  // the total if it is not known.
  absl::Status Watch(const std::function<void(int64_t done, int64_t total)>& progress);

  // Has the robots share, now and from now on, and waits until all nodes agree.
  absl::Status Agree();

  Coordinator& coordinator() { return *coordinator_; }
  const std::vector<std::unique_ptr<Agent>>& agents() const { return agents_; }

 private:
  LocalTeam() = default;

  std::vector<Robot> robots_;
  std::unique_ptr<Coordinator> coordinator_;
  std::vector<std::unique_ptr<Agent>> agents_;
};

}  // namespace koalition
