#include "concept_server/roster.h"

#include <algorithm>

#include "common/api/orders.h"
#include "common/api/robot_calls.h"
#include "common/knowledge/motion_codec.h"
#include "common/net/address.h"

namespace koalition {
namespace {

constexpr double kConnectedSeconds = 5;
constexpr double kPeerSeconds = 3600;  // A robot out of the coordinator's range may well be in its peers'.
constexpr size_t kMaxRuns = 20'000;

// Where others can reach a robot that listens at `listen` and calls from `caller_host`. Empty if nowhere.
std::string PublicAddress(const std::string& listen, const std::string& caller_host) {
  absl::StatusOr<Address> address = Address::Parse(listen);
  if (!address.ok()) return "";
  const auto local = [](const std::string& host) {
    return host.starts_with("127.") || host == "::1" || host == "localhost";
  };
  if (local(address->host) && !local(caller_host)) return "";
  if (address->IsEveryInterface()) address->host = caller_host;
  return address->ToString();
}

}  // namespace

void Roster::Tell(const std::string& robot, const std::function<void(v1::Relayed&)>& fill) const {
  if (!relay_) return;
  v1::Relayed message;
  message.set_robot(robot);
  fill(message);
  relay_(message);
}

void Roster::Hear(const v1::Relayed& message) {
  const std::lock_guard lock(mutex_);
  if (message.has_report()) Note(message.report(), message.caller_host(), nullptr);
  if (message.has_stopped()) stops_.Set(message.robot(), message.stopped()), ++stop_changes_;
  if (message.has_wants_frames()) NoteFramesWanted(message.robot());
  const auto run = runs_.find({message.robot(), message.run()});
  if (message.has_order() && run != runs_.end() && run->second.send) run->second.send(message.order());
}

Roster::Run* Roster::Note(const v1::LiveReport& report, const std::string& caller_host, const LiveSender& send) {
  const double now = clock_.Seconds();
  const Key key(report.status().name(), report.run());
  if (runs_.size() >= kMaxRuns && !runs_.contains(key)) return nullptr;
  Run& run = runs_.try_emplace(key, Run{.first_seconds = now}).first->second;
  run.last_seconds = now;
  run.own_seconds = report.seconds();
  run.share = report.share();
  run.send = send;
  const bool watched = now < run.frames_until_seconds;
  if (!watched || !report.frame().empty()) run.frame = watched ? report.frame() : "", run.frame_seconds = now;
  run.status = report.status();
  run.status.set_role(v1::ROBOT);
  run.status.set_address(PublicAddress(report.status().address(), caller_host));
  for (auto other = runs_.lower_bound({key.first, ""}); other != runs_.end() && other->first.first == key.first;) {
    other = other->second.last_seconds < now - kConnectedSeconds ? runs_.erase(other) : std::next(other);
  }
  return &run;
}

void Roster::Report(const v1::LiveReport& report, const std::string& caller_host, const LiveSender& send) {
  const Key key(report.status().name(), report.run());
  const std::lock_guard lock(mutex_);
  const Run* run = Note(report, caller_host, send);
  if (run == nullptr) return send({});
  Tell(key.first,
       [&](v1::Relayed& message) { *message.mutable_report() = report, message.set_caller_host(caller_host); });
  v1::LiveReply reply = PeersOf(key);
  reply.set_stop(stops_.Has(key.first));
  reply.set_wants_frames(clock_.Seconds() < run->frames_until_seconds);
  if (run->status.has_body()) AddTeammates(key, reply);
  send(reply);  // Under the lock, so that no stale stop follows a resume.
}

void Roster::AddTeammates(const Key& key, v1::LiveReply& reply) const {
  constexpr size_t kMaxTeammates = 8;
  const Run& own = runs_.at(key);
  std::multimap<double, const v1::Teammate*> nearest;
  for (const auto& [other, run] : runs_) {
    if (other.first == key.first || run.last_seconds < clock_.Seconds() - kConnectedSeconds ||
        run.status.body().whereabouts().frame() != own.status.body().whereabouts().frame() ||
        !IsSound(FromProto(run.share.at())))
      continue;
    nearest.emplace(Length(FromProto(run.share.at()) - FromProto(own.share.at())), &run.share);
    if (nearest.size() > kMaxTeammates) nearest.erase(std::prev(nearest.end()));
  }
  for (const auto& [distance, share] : nearest) *reply.add_teammates() = *share;
}

// The report took time to come, so the robot's clock is at least this far on: a delay only shortens the order's life.
void Roster::Send(const std::string& robot, const std::string& order_id, const v1::Order& order) {
  const std::lock_guard lock(mutex_);
  v1::LiveReply reply;
  reply.set_order_id(order_id);
  *reply.mutable_order() = order;
  for (auto run = runs_.lower_bound({robot, ""}); run != runs_.end() && run->first.first == robot; ++run) {
    const double silence = clock_.Seconds() - run->second.last_seconds;
    reply.set_expires_seconds(run->second.own_seconds + silence + LifeSeconds(order));
    if (run->second.send) {
      run->second.send(reply);
    } else {
      Tell(robot, [&](v1::Relayed& message) { *message.mutable_order() = reply, message.set_run(run->first.second); });
    }
  }
}

std::optional<v1::NodeStatus> Roster::StatusAwaiting(const std::string& robot, const std::string& order_id) const {
  std::optional<v1::NodeStatus> chosen;
  for (const v1::NodeStatus& status : Robots(robot)) {
    if (status.connected() && (!chosen || FindOrder(status, order_id) == nullptr)) chosen = status;
  }
  return chosen;
}

std::string Roster::WantFrame(const std::string& robot) {
  const std::lock_guard lock(mutex_);
  Tell(robot, [](v1::Relayed& message) { message.set_wants_frames(true); });
  return NoteFramesWanted(robot);
}

std::string Roster::NoteFramesWanted(const std::string& robot) {
  const double now = clock_.Seconds();
  std::string frame;
  for (auto run = runs_.lower_bound({robot, ""}); run != runs_.end() && run->first.first == robot; ++run) {
    run->second.frames_until_seconds = now + 2 * kFreshFrameSeconds;
    if (now < run->second.frame_seconds + kFreshFrameSeconds && frame.empty()) frame = run->second.frame;
  }
  return frame;
}

uint64_t Roster::stop_changes() const {
  const std::lock_guard lock(mutex_);
  return stop_changes_;
}

void Roster::SetStops(Stops stops, uint64_t changes) {
  const std::lock_guard lock(mutex_);
  if (changes == stop_changes_) stops_ = std::move(stops);
}

void Roster::ChangeStops(const std::string& robot, bool stopped) {
  const std::lock_guard lock(mutex_);
  stops_.Set(robot, stopped);
  ++stop_changes_;
  Tell(robot, [&](v1::Relayed& message) { message.set_stopped(stopped); });
}

// The robots form a ring, and each dials the next two, so that each has at most four peers however large the team.
v1::LiveReply Roster::PeersOf(const Key& key) const {
  std::vector<const std::string*> ring;
  size_t own = 0;
  for (const auto& [other, run] : runs_) {
    if (other == key) own = ring.size();
    if (!run.status.address().empty() && run.last_seconds > clock_.Seconds() - kPeerSeconds)
      ring.push_back(&run.status.address());
  }
  const bool listens = !runs_.at(key).status.address().empty();
  v1::LiveReply reply;
  for (size_t step = 1; step <= 2 && step <= ring.size(); ++step) {
    // In a small ring two robots would dial each other.
    const bool doubled = 2 * step > ring.size() || (2 * step == ring.size() && own >= step);
    if (!listens || !doubled) reply.add_peers(*ring[(own + step - (listens ? 0 : 1)) % ring.size()]);
  }
  return reply;
}

std::vector<v1::NodeStatus> Roster::Robots(const std::string& only) const {
  const std::lock_guard lock(mutex_);
  std::vector<v1::NodeStatus> robots;
  for (const auto& [key, run] : runs_) {
    if (!only.empty() && key.first != only) continue;
    bool replaced = false;
    bool twin = false;
    for (auto other = runs_.lower_bound({key.first, ""}); other != runs_.end() && other->first.first == key.first;
         ++other) {
      if (other->first == key) continue;
      replaced |= other->second.first_seconds > run.last_seconds;
      twin |= other->second.last_seconds > run.first_seconds;
    }
    if (replaced) continue;
    v1::NodeStatus& status = robots.emplace_back(run.status);
    const double silence = clock_.Seconds() - run.last_seconds;
    status.set_connected(silence < kConnectedSeconds);
    status.set_last_contact_seconds(std::round(silence * 10) / 10);
    status.set_duplicate_name(twin);
  }
  return robots;
}

}  // namespace koalition
