#include "team/local_team.h"

#include <future>

#include "common/journal/memory_store.h"

namespace koalition {

absl::StatusOr<std::unique_ptr<LocalTeam>> LocalTeam::Start(std::unique_ptr<Node> coordinator,
                                                            CoordinatorOptions options, std::vector<Robot> robots) {
  std::unique_ptr<LocalTeam> team(new LocalTeam);
  const Profile& profile = coordinator->profile();
  options.listen = {"127.0.0.1", 0};
  ASSIGN_OR_RETURN(team->coordinator_, Coordinator::Start(std::move(coordinator), std::move(options)));
  for (const Robot& robot : robots) {
    ASSIGN_OR_RETURN(auto node,
                     Node::Open(std::make_unique<MemoryStore>(), {.author = {robot.name}, .profile = &profile}));
    ASSIGN_OR_RETURN(team->agents_.emplace_back(),
                     Agent::Start(std::move(node), {.servers = {team->coordinator_->address()}}));
  }
  team->robots_ = std::move(robots);
  return team;
}

absl::Status LocalTeam::Watch(const std::function<void(int64_t, int64_t)>& progress) {
  std::atomic<int64_t> done = 0;
  int64_t total = 0;
  std::vector<std::future<absl::Status>> watches;
  for (size_t i = 0; i < robots_.size(); ++i) {
    total += robots_[i].source->length();
    watches.push_back(std::async(std::launch::async, [this, i, &done] {
      const WatchOptions options{.annotator = robots_[i].annotator.get(),
                                 .go_on = [&done](int64_t) { return ++done > 0; }};
      return agents_[i]->Watch(*robots_[i].source, options);
    }));
  }
  absl::Status status;
  for (std::future<absl::Status>& watch : watches) {
    while (watch.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) progress(done, total);
    status.Update(watch.get());
  }
  return status;
}

absl::Status LocalTeam::Agree() {
  const auto digest = [](Node& node) {
    return node.Read([](Transaction& transaction) { return transaction.tables.Digest(); });
  };
  for (const std::unique_ptr<Agent>& agent : agents_) agent->Share();
  while (true) {
    if (const std::string fault = coordinator_->node().storage_fault(); !fault.empty())
      return absl::InternalError(fault);
    bool agreed = true;
    for (const std::unique_ptr<Agent>& agent : agents_) {
      ASSIGN_OR_RETURN(const bool synced, agent->IsSynced());
      agreed = agreed && synced && digest(agent->node()) == digest(coordinator_->node());
    }
    if (agreed) return absl::OkStatus();
    SleepSeconds(0.005);
  }
}

}  // namespace koalition
