#include "team/simulation.h"

#include <array>
#include <memory>
#include <utility>

#include "common/api/orders.h"
#include "common/journal/memory_store.h"
#include "common/knowledge/motion_codec.h"
#include "common/vision/image_io.h"
#include "concept_server/landmark_edits.h"
#include "robot_agent/driving/exploration.h"

namespace koalition {
namespace {

constexpr std::array<const char*, World::kMaxRobots> kNames = {"ada", "ben", "cyd", "dot", "eve", "fay", "gus", "hal"};

}  // namespace

Simulation::Simulation(std::unique_ptr<Node> coordinator, std::unique_ptr<World> world,
                       const SimulationOptions& options)
    :  // Its robots' keys must differ from those of an earlier simulation on the same journal.
      random_(
          options.world.seed +
          (coordinator->Read([](Transaction& transaction) { return transaction.journal.Head(); }).value_or(0) << 32)),
      world_(std::move(world)),
      node_(std::move(coordinator)),
      roster_(clock_),
      judge_(*node_, Budget(), [this, tell = options.on_verdict](const RecordId& id) { Announce(*node_, id, tell); }),
      second_looks_(*node_, roster_, clock_) {
  clock_.SetWallMillis(SystemClock().WallMillis());
}

absl::StatusOr<std::unique_ptr<Simulation>> Simulation::Start(std::unique_ptr<Node> coordinator,
                                                              const SimulationOptions& options) {
  ASSIGN_OR_RETURN(std::unique_ptr<World> world, World::Make(options.world));
  std::unique_ptr<Simulation> simulation(new Simulation(std::move(coordinator), std::move(world), options));
  while (simulation->members_.size() < options.world.robots) RETURN_IF_ERROR(simulation->AddMember(options));
  RETURN_IF_ERROR(simulation->TeachPosters());
  RETURN_IF_ERROR(simulation->Sync());
  return simulation;
}

absl::Status Simulation::TeachPosters() {
  Publisher publisher(*node_);
  node_->models().Refresh();
  if (node_->models().landmarks()) return absl::OkStatus();
  for (const Poster& poster : world_->posters()) {
    v1::AddLandmarkRequest request;
    request.set_name(poster.name);
    request.add_images(EncodePng(poster.sizes[0]));
    request.mutable_box()->set_width(poster.sizes[0].cols);
    request.mutable_box()->set_height(poster.sizes[0].rows);
    request.set_width_meters(Poster::kWidthMeters);
    RETURN_IF_ERROR(AddLandmark(*node_, publisher, request).status());
  }
  return absl::OkStatus();
}

absl::Status Simulation::AddMember(const SimulationOptions& options) {
  const size_t index = members_.size();
  PilotOptions driving{.start = {kNames[index]}, .camera = World::NominalCamera()};
  if (options.shared_frame) driving.start = {"floor", world_->robots()[index].pose};
  driving.start.run = random_.Next();
  if (!options.explore.empty()) {
    ASSIGN_OR_RETURN(driving.exploration, MakeExploration(options.explore));
  }
  ASSIGN_OR_RETURN(
      auto node, Node::Open(std::make_unique<MemoryStore>(), {{kNames[index]}, &node_->profile(), &clock_, &random_}));
  Member& member = members_.emplace_back();
  member.robot = std::make_unique<Robot>(std::move(node), "", driving, random_);
  member.control = std::make_unique<ControlLoop>(*member.robot->pilot(), world_->OpenBase(index));
  member.renderer = std::make_unique<Renderer>(*world_, index);
  member.wire = std::make_unique<Wire>(member.robot->node(), *node_);
  return absl::OkStatus();
}

absl::Status Simulation::Step(bool label) {
  constexpr int kTicks = 4;
  constexpr int kStepsPerReport = 5;
  for (int tick = 0; tick < kTicks; ++tick) {
    world_->Advance(kFrameSeconds / kTicks);
    clock_.Advance(kFrameSeconds / kTicks);
    for (Member& member : members_) member.control->Step();
  }
  for (size_t i = 0; i < members_.size(); ++i) {
    Member& member = members_[i];
    member.frame = member.renderer->Shoot();
    member.frame.seconds = seconds();
    member.labels = member.robot->perception().See(member.frame, {}, label);
    const v1::BodyStatus body = member.robot->pilot()->Status();
    member.poses.emplace_back(FromProto(body.whereabouts().robot()), world_->robots()[i].pose);
    if (body.activity() != kExplored) busy_seconds_ = seconds();
  }
  return steps_++ % kStepsPerReport == 0 ? Talk() : absl::OkStatus();
}

absl::StatusOr<std::string> Simulation::Order(size_t robot, const v1::Order& order, double patience_seconds) {
  for (int step = 0; step < 2; ++step) RETURN_IF_ERROR(Step());  // A robot that has had no frame may not move.
  const std::string id = absl::StrCat(steps_);
  members_[robot].robot->Take(id, order, seconds() + 1);
  for (const double end = seconds() + patience_seconds; seconds() < end;) {
    RETURN_IF_ERROR(Step());
    const v1::NodeStatus status = members_[robot].robot->Status();
    const v1::OrderStatus* found = FindOrder(status, id);
    if (found == nullptr || found->state() == v1::OrderStatus::RUNNING) continue;
    RETURN_IF_ERROR(Talk());
    return found->state() == v1::OrderStatus::DONE ? absl::StatusOr<std::string>(found->text())
                                                   : absl::AbortedError(found->text());
  }
  return absl::DeadlineExceededError("the order did not end");
}

absl::Status Simulation::Talk() {
  for (Member& member : members_) {
    Robot* robot = member.robot.get();
    robot->SettleOrders();
    roster_.Report(robot->Report(), "", [robot](const v1::LiveReply& reply) { robot->OnReply(reply); });
  }
  RETURN_IF_ERROR(Sync());
  second_looks_.Step();
  return absl::OkStatus();
}

absl::Status Simulation::Sync() {
  for (bool more = true; more;) {
    for (Member& member : members_) RETURN_IF_ERROR(member.wire->Run());
    ASSIGN_OR_RETURN(more, judge_.Step());
  }
  for (Member& member : members_) member.robot->node().models().Refresh(), member.robot->learner().Step();
  return absl::OkStatus();
}

absl::Status Simulation::Flush() {
  for (Member& member : members_) member.robot->perception().Flush();
  return Sync();
}

}  // namespace koalition
