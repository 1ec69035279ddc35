#pragma once

#include "common/base/worker.h"
#include "common/net/dialer.h"
#include "common/net/service.h"
#include "robot_agent/driving/control_loop.h"
#include "robot_agent/robot.h"

namespace koalition {

struct AgentOptions {
  Path data_folder;              // For the free space in `status`; empty for a node in memory.
  std::vector<Address> servers;  // Of one coordinator.
  std::optional<Address> listen;
  std::vector<Address> peers;
  std::optional<PilotOptions> driving;  // With these, `open_base` is needed too.
  BaseOpener open_base;
  std::function<bool(Frame)> push_frame;                  // With this, it serves camera.proto at `listen`.
  std::function<bool()> quitting = [] { return false; };  // Once it is true, the robot stands still.
};

// A running robot: its threads and its links.
class Agent {
 public:
  // It answers queries at once, but shares nothing until Share.
  static absl::StatusOr<std::unique_ptr<Agent>> Start(std::unique_ptr<Node> node, AgentOptions options);
  ~Agent();

  // Starts to sync with the coordinator and with peers. Later calls do nothing.
  void Share();

  absl::Status Watch(FrameSource& source, const WatchOptions& options) {
    return robot_.perception().Watch(source, options);
  }

  // Whether the coordinator has everything and has judged this robot's sightings, and this robot has what the
  // coordinator offered. With no coordinator to dial, the same for its peers, less the verdicts. Fails if one of
  // those refuses this robot.
  absl::StatusOr<bool> IsSynced();

  v1::NodeStatus Status();
  size_t unwritten() { return robot_.learner().unwritten(); }

  const Service& api() const { return api_; }
  Node& node() { return robot_.node(); }
  const Address& address() const { return listener_->address(); }

 private:
  Agent(std::unique_ptr<Node> node, AgentOptions options);
  absl::Status StartDriving();
  absl::Status Listen();
  std::string ListenAddress() const;
  absl::StatusOr<v1::OrderRobotsResponse> Order(const v1::OrderRobotsRequest& request);
  void OnReply(const v1::LiveReply& reply);
  double KeepUp();
  void DialPeers(const std::string& suggested);

  const AgentOptions options_;
  Robot robot_;
  std::unique_ptr<ControlLoop> control_;
  std::unique_ptr<Worker> controller_;
  std::atomic<bool> sharing_ = false;
  std::atomic<int> port_ = 0;
  std::shared_ptr<grpc::Service> fleet_service_;
  Service api_;
  std::unique_ptr<Service> camera_service_;
  std::unique_ptr<Listener> listener_;
  Worker worker_;
  std::shared_ptr<void> subscription_;

  std::mutex dialers_mutex_;
  std::unique_ptr<Dialer> server_dialer_;
  std::map<std::string, std::unique_ptr<Dialer>> peer_dialers_;  // By address.
  std::mutex suggested_mutex_;
  std::string suggested_peers_;  // Not yet stored or dialled.
  Worker upkeep_;
  std::unique_ptr<Dialer> live_dialer_;  // It calls OnReply, so it goes first.
};

}  // namespace koalition
