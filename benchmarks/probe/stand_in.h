#pragma once

#include <deque>
#include <thread>

#include "benchmarks/probe/probes.h"
#include "common/net/address.h"
#include "koalition/v1/sync.grpc.pb.h"
#include "testing/nodes.h"

namespace koalition {

// All that a coordinator sees of an agent: it reports, sends sightings, and fetches every new record and blob. It
// checks and stores nothing, so that hundreds fit on the coordinator's own machine.
class StandIn {
 public:
  StandIn(const Address& server, int number);
  ~StandIn();

  // With no blob, it is a repeat.
  void See(const std::string& blob, const RecordId& repeated);
  void Report();

  bool caught_up() const { return caught_up_; }
  // For each sighting, until its verdict came here; infinity if none has.
  std::vector<double> VerdictMilliseconds();

 private:
  void Take(const v1::SyncMessage& message);
  void Pull();
  void Read();
  void Offer();

  const std::string name_;
  Forger forger_;
  grpc::ClientContext contexts_[2];
  std::unique_ptr<grpc::ClientReaderWriter<v1::SyncMessage, v1::SyncMessage>> sync_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::LiveReport, v1::LiveReply>> live_;
  std::atomic<bool> caught_up_ = false;

  std::mutex mutex_;
  std::vector<std::string> records_;
  std::map<std::string, std::string> blobs_;
  std::map<RecordId, std::pair<double, double>> seconds_;  // Sent, and judged.
  std::optional<v1::SyncMessage> open_pull_;
  v1::Cursor cursor_;
  std::map<RecordId, std::string> announced_;
  std::deque<std::string> wanted_;
  uint32_t offset_ = 0;
  uint64_t serial_ = 0;
  std::jthread threads_[2];
};

}  // namespace koalition
