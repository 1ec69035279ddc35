#pragma once

#include "common/base/worker.h"
#include "common/net/service.h"
#include "concept_server/dispatcher.h"
#include "concept_server/judge.h"
#include "concept_server/publisher.h"
#include "concept_server/second_looks.h"
#include "koalition/v1/api.pb.h"

namespace koalition {

// Gets a judged sighting, and the id of the concept that holds it.
using VerdictHandler = std::function<void(const v1::Sighting&, const std::string& concept_id)>;
void Announce(Node& node, const RecordId& sighting, const VerdictHandler& handler);

class PostgresBus;

struct CoordinatorOptions {
  Path data_folder;      // For the free space in `status`; empty for a node in memory.
  std::string database;  // The URL of the node's store, if other servers may share that.
  Address listen = {"127.0.0.1"};

  VerdictHandler on_verdict;  // Called on the judge's thread.
};

// A running coordinator: its node, its judge and its services.
class Coordinator {
 public:
  static absl::StatusOr<std::unique_ptr<Coordinator>> Start(std::unique_ptr<Node> node, CoordinatorOptions options);

  ~Coordinator();

  // OK, unless this server can never use its database again, and should exit.
  absl::Status fatal() const;

  absl::StatusOr<v1::TeamStatus> Status();
  const Service& api() const { return *api_; }
  Node& node() { return *node_; }
  const Address& address() const { return listener_->address(); }

 private:
  Coordinator(std::unique_ptr<Node> node, CoordinatorOptions options);
  double Step();
  double FollowDatabase();
  void Relay(const v1::Relayed& message);

  const std::unique_ptr<Node> node_;
  const CoordinatorOptions options_;
  std::atomic<bool> leads_;
  mutable std::mutex mutex_;
  absl::Status fatal_;
  std::unique_ptr<PostgresBus> bus_;
  Roster roster_;
  Dispatcher dispatcher_;
  SecondLooks second_looks_;
  Judge judge_;
  Publisher publisher_{*node_};
  Worker worker_;
  Worker trainer_{[this] { return leads_ ? publisher_.Step() : void(), 0.25; }};
  Worker upkeep_;
  Worker trimmer_;
  std::unique_ptr<Worker> follower_;
  std::shared_ptr<void> subscription_;
  std::shared_ptr<grpc::Service> fleet_service_;
  std::unique_ptr<Service> api_;
  std::unique_ptr<Listener> listener_;
  std::unique_ptr<Worker> announcer_;
};

}  // namespace koalition
