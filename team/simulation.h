#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "common/sync/wire.h"
#include "concept_server/coordinator.h"
#include "robot_agent/driving/control_loop.h"
#include "robot_agent/robot.h"
#include "simulator/renderer.h"

namespace koalition {

struct SimulationOptions {
  WorldOptions world;
  std::string explore = "team";  // Empty for robots that wait for orders.
  bool shared_frame = true;      // The robots are told their start poses.
  VerdictHandler on_verdict;
};

// A coordinator and its robots in a simulated world, in one thread and on the world's time. They run the product's own
// logic, with no sockets, so a seed always gives the same run on one machine.
class Simulation {
 public:
  static constexpr double kFrameSeconds = 0.2;

  // One robot, with what it saw last.
  struct Member {
    std::unique_ptr<Robot> robot;
    std::unique_ptr<ControlLoop> control;
    std::unique_ptr<Renderer> renderer;
    std::unique_ptr<Wire> wire;
    Frame frame;
    std::vector<Label> labels;
    std::vector<std::pair<Pose, Pose>> poses;  // For each frame: where it believed it was, and where it was.
  };

  // `coordinator` may be on the disk.
  static absl::StatusOr<std::unique_ptr<Simulation>> Start(std::unique_ptr<Node> coordinator,
                                                           const SimulationOptions& options);

  // Runs for kFrameSeconds. With `label`, the robots also name what they see.
  absl::Status Step(bool label = false);

  // Gives a robot an order, and steps until that ends. Returns what the robot says of it.
  absl::StatusOr<std::string> Order(size_t robot, const v1::Order& order, double patience_seconds);

  // Every robot has had nothing to do for a while.
  bool Finished() const { return seconds() > busy_seconds_ + 12; }

  // Ends the open sightings, and has them judged.
  absl::Status Flush();

  double seconds() const { return clock_.Seconds(); }
  World& world() { return *world_; }
  const World& world() const { return *world_; }
  Node& coordinator() const { return *node_; }
  Roster& roster() { return roster_; }
  const std::vector<Member>& members() const { return members_; }

 private:
  Simulation(std::unique_ptr<Node> coordinator, std::unique_ptr<World> world, const SimulationOptions& options);
  absl::Status AddMember(const SimulationOptions& options);
  absl::Status TeachPosters();
  absl::Status Talk();
  absl::Status Sync();

  ManualClock clock_;
  SeededRandom random_;
  const std::unique_ptr<World> world_;
  const std::unique_ptr<Node> node_;
  Roster roster_;
  Judge judge_;
  SecondLooks second_looks_;
  std::vector<Member> members_;
  int64_t steps_ = 0;
  double busy_seconds_ = 0;
};

}  // namespace koalition
