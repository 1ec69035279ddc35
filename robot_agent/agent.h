#pragma once

#include "common/base/worker.h"
#include "common/net/dialer.h"
#include "common/net/transport.h"
#include "robot_agent/perception.h"

namespace koalition {

struct AgentOptions {
  Path data_folder;  // For the free space in `status`; empty for a node in memory.
  std::optional<Address> server;
  std::optional<Address> listen;
  std::vector<Address> peers;
};

// A running robot: its node, its learning, and its links.
class Agent {
 public:
  // It answers queries at once, but shares nothing until Share.
  static absl::StatusOr<std::unique_ptr<Agent>> Start(std::unique_ptr<Node> node, AgentOptions options);
  ~Agent();

  // Starts to sync with the coordinator and with peers. Later calls do nothing.
  void Share();

  absl::Status Watch(FrameSource& source, const WatchOptions& options) { return perception_.Watch(source, options); }

  // Whether the coordinator has everything and has judged this robot's sightings, and this robot has what the
  // coordinator offered. With no coordinator to dial, the same for its peers, less the verdicts. Fails if one of
  // those refuses this robot.
  absl::StatusOr<bool> IsSynced();

  v1::NodeStatus Status();
  size_t unwritten() const { return learner_.unwritten(); }
  Node& node() { return *node_; }
  const Address& address() const { return listener_->address(); }

 private:
  Agent(std::unique_ptr<Node> node, AgentOptions options);
  void OnReply(const v1::LiveReply& reply);
  void DialPeers(const std::string& suggested);

  const std::unique_ptr<Node> node_;
  const AgentOptions options_;
  const std::string run_;
  Learner learner_;
  Perception perception_;
  std::atomic<bool> sharing_ = false;
  std::atomic<int> port_ = 0;
  std::vector<std::shared_ptr<grpc::Service>> services_;
  std::unique_ptr<Listener> listener_;
  Worker worker_;
  std::shared_ptr<void> subscription_;

  std::mutex dialers_mutex_;
  std::unique_ptr<Dialer> server_dialer_;
  std::map<std::string, std::unique_ptr<Dialer>> peer_dialers_;  // By address.
  std::unique_ptr<Dialer> live_dialer_;                          // It calls OnReply, so it goes first.
};

}  // namespace koalition
