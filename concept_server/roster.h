#pragma once

#include <map>
#include <mutex>

#include "common/base/clock.h"
#include "common/net/fleet_service.h"
#include "concept_server/stops.h"

namespace koalition {

// The robots' latest reports and the ways back to them, in memory only. Thread-safe.
class Roster {
 public:
  // Passes a message to the other servers that share the database. It must not block.
  using Relay = std::function<void(const v1::Relayed&)>;

  explicit Roster(const Clock& clock, Relay relay = nullptr) : clock_(clock), relay_(std::move(relay)) {}

  // Takes what another server's roster has passed on.
  void Hear(const v1::Relayed& message);

  // Answers through `send`, with the robot's peers, its teammates, and whether it is to stop.
  void Report(const v1::LiveReport& report, const std::string& caller_host, const LiveSender& send);

  // Sends an order once, to each run of that name that is in contact.
  void Send(const std::string& robot, const std::string& order_id, const v1::Order& order);

  // The status of a run that was sent the order, and for choice one that has not told of it yet. Nothing if none was.
  std::optional<v1::NodeStatus> StatusAwaiting(const std::string& robot, const std::string& order_id) const;

  // Has the robot send frames for a while, and returns its latest if that is fresh.
  std::string WantFrame(const std::string& robot);

  uint64_t stop_changes() const;
  // Does nothing unless `stop_changes` is still that.
  void SetStops(Stops stops, uint64_t changes);
  void ChangeStops(const std::string& robot, bool stopped);

  // The latest run of each robot, and any other run of that name that is going at the same time.
  std::vector<v1::NodeStatus> Robots(const std::string& only = "") const;

 private:
  struct Run {
    v1::NodeStatus status;
    double first_seconds = 0;
    double last_seconds = 0;
    double own_seconds = 0;  // What its clock said then.
    v1::Teammate share;
    LiveSender send;  // Null for a robot that called another server.
    double frames_until_seconds = -1;
    double frame_seconds = 0;
    std::string frame;
  };
  using Key = std::pair<std::string, std::string>;  // Name and run.

  // Null if there are too many.
  Run* Note(const v1::LiveReport& report, const std::string& caller_host, const LiveSender& send);
  std::string NoteFramesWanted(const std::string& robot);
  void Tell(const std::string& robot, const std::function<void(v1::Relayed&)>& fill) const;
  v1::LiveReply PeersOf(const Key& key) const;
  void AddTeammates(const Key& key, v1::LiveReply& reply) const;

  const Clock& clock_;
  const Relay relay_;
  mutable std::mutex mutex_;
  std::map<Key, Run> runs_;
  Stops stops_;
  uint64_t stop_changes_ = 0;
};

}  // namespace koalition
