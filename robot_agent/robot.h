#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "robot_agent/perception.h"

namespace koalition {

// All that a robot thinks: its node, learning, perception and driving. It has no thread and no socket, so that Agent
// can give it real ones and a simulation can step it. Thread-safe, except for `perception`'s frames.
class Robot {
 public:
  // `data_folder` is for the free space in `status`. With no `driving`, the robot has no base.
  Robot(std::unique_ptr<Node> node, Path data_folder, std::optional<PilotOptions> driving,
        Random& random = SystemRandom());

  v1::NodeStatus Status();

  // Its end of the Live stream. OnReply never waits for the disk.
  v1::LiveReport Report();
  void OnReply(const v1::LiveReply& reply);
  void LoseContact();
  bool TakeNews() { return orders_.TakeNews(); }

  // Takes an order that is good until that time on the node's clock.
  void Take(const std::string& id, const v1::Order& order, double expires_seconds);

  // Plans a route, stores lessons and a stop or its lifting, and then confirms them. Call it often; it is quick when
  // there is nothing to do.
  void SettleOrders();

  Node& node() { return *node_; }
  Learner& learner() { return learner_; }
  Perception& perception() { return perception_; }
  Pilot* pilot() { return pilot_.get(); }

 private:
  absl::Status Start(const std::string& id, const v1::Order& order, double expires_seconds);

  struct Journey {
    std::string id;
    std::string target;
    double expires_seconds;
  };
  void StartJourney();

  const std::unique_ptr<Node> node_;
  const Path data_folder_;
  const std::string run_;
  OrderBook orders_;
  const std::unique_ptr<Pilot> pilot_;
  Learner learner_;
  PlaceSense places_;
  Perception perception_;

  std::mutex mutex_;
  std::vector<std::pair<std::string, bool>> unsettled_;  // Orders, and whether each is a stop.
  std::optional<Journey> journey_;                       // Until it is planned.
  std::atomic<bool> stopped_by_coordinator_ = false;
  bool stored_stop_;  // Only SettleOrders uses it.
};

}  // namespace koalition
