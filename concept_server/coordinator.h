#pragma once

#include "common/base/worker.h"
#include "common/net/transport.h"
#include "concept_server/judge.h"
#include "concept_server/roster.h"
#include "koalition/v1/api.pb.h"

namespace koalition {

struct CoordinatorOptions {
  Path data_folder;  // For the free space in `status`; empty for a node in memory.
  Address listen = {"127.0.0.1"};

  // Called on the judge's thread, with the id of the concept that holds the sighting.
  std::function<void(const v1::Sighting&, const std::string& concept_id)> on_verdict;
};

// A running coordinator: its node, its judge and its services.
class Coordinator {
 public:
  static absl::StatusOr<std::unique_ptr<Coordinator>> Start(std::unique_ptr<Node> node, CoordinatorOptions options);

  absl::StatusOr<v1::TeamStatus> Status();
  Node& node() { return *node_; }
  const Address& address() const { return listener_->address(); }

 private:
  Coordinator(std::unique_ptr<Node> node, CoordinatorOptions options);
  double Step();
  void Announce(const RecordId& id);

  const std::unique_ptr<Node> node_;
  const CoordinatorOptions options_;
  Roster roster_;
  Judge judge_;
  Worker worker_;
  std::shared_ptr<void> subscription_;
  std::shared_ptr<grpc::Service> fleet_service_;
  std::shared_ptr<grpc::Service> api_service_;
  std::unique_ptr<Listener> listener_;
};

}  // namespace koalition
