#include "robot_agent/agent.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "common/api/node_status.h"
#include "common/api/read_service.h"
#include "common/net/fleet_service.h"

namespace koalition {
namespace {

constexpr char kPeersSetting[] = "peers";
constexpr size_t kMaxSuggestedPeers = 4;

bool HasUnjudgedSightings(Transaction& transaction) {
  const auto own = [&](const RecordId& id) {
    const std::optional<v1::SightingRow> row = transaction.tables.Sighting(id);
    return row && row->robot() == transaction.journal.author().name;
  };
  return std::ranges::any_of(transaction.tables.Waiting(Queue::kUnjudged), own) ||
         !transaction.tables.Waiting(Queue::kViewsWanted, 1).empty();
}

}  // namespace

Agent::Agent(std::unique_ptr<Node> node, AgentOptions options)
    : node_(std::move(node)),
      options_(std::move(options)),
      run_(SystemRandom().Bytes(8)),
      learner_(*node_),
      perception_(*node_, learner_),
      worker_([this] { return learner_.Step() ? 0 : 1; }),
      subscription_(node_->Subscribe([this] { worker_.Wake(); })) {}

// The listener's calls use the other members.
Agent::~Agent() { listener_.reset(); }

absl::StatusOr<std::unique_ptr<Agent>> Agent::Start(std::unique_ptr<Node> node, AgentOptions options) {
  const Credentials* credentials = node->author().credentials.get();
  if (options.server) RETURN_IF_ERROR(CheckReachableSafely(*options.server, credentials));
  for (const Address& peer : options.peers) RETURN_IF_ERROR(CheckReachableSafely(peer, credentials));
  std::unique_ptr<Agent> started(new Agent(std::move(node), std::move(options)));
  Agent& agent = *started;
  if (agent.options_.listen) {
    agent.services_ = {
        MakeFleetService(agent.node(), nullptr, [&agent] { return agent.sharing_.load(); }),
        std::make_shared<ReadService>(agent.node(), [&agent] { return TeamStatus(agent.node(), agent.Status(), {}); })};
    ASSIGN_OR_RETURN(agent.listener_, Listener::Start(agent.options_.listen, credentials,
                                                      {agent.services_[0].get(), agent.services_[1].get()}));
    agent.port_ = agent.listener_->address().port;
  }
  if (agent.options_.server) {
    const auto report = [&agent] {
      v1::LiveReport message;
      message.set_run(agent.run_);
      *message.mutable_status() = agent.Status();
      return message;
    };
    agent.live_dialer_ = DialLive(agent.node(), *agent.options_.server, report,
                                  [&agent](const v1::LiveReply& reply) { agent.OnReply(reply); });
  }
  return started;
}

void Agent::Share() {
  const std::lock_guard lock(dialers_mutex_);
  if (sharing_.exchange(true)) return;
  if (options_.server) server_dialer_ = DialSync(*node_, *options_.server, kCoordinatorHost);
  DialPeers(options_.server ? node_->Setting(kPeersSetting) : "");
}

// The peers are remembered, so that a robot that restarts while the coordinator is off still finds them.
void Agent::OnReply(const v1::LiveReply& reply) {
  if (reply.peers().empty() || reply.peers_size() > kMaxSuggestedPeers) return;
  const std::string suggested = absl::StrJoin(reply.peers(), " ");
  node_->SetSetting(kPeersSetting, suggested).IgnoreError();
  const std::lock_guard lock(dialers_mutex_);
  if (sharing_) DialPeers(suggested);
}

void Agent::DialPeers(const std::string& suggested) {
  std::map<std::string, Address> wanted;
  for (const Address& peer : options_.peers) wanted[peer.ToString()] = peer;
  for (const absl::string_view text : absl::StrSplit(suggested, ' ', absl::SkipEmpty())) {
    if (const absl::StatusOr<Address> peer = Address::Parse(text); peer.ok()) wanted[peer->ToString()] = *peer;
  }
  std::erase_if(peer_dialers_, [&](const auto& entry) { return !wanted.contains(entry.first); });
  for (const auto& [text, peer] : wanted) {
    if (!peer_dialers_.contains(text)) peer_dialers_[text] = DialSync(*node_, peer, kAnyNodeHost);
  }
}

absl::StatusOr<bool> Agent::IsSynced() {
  if (options_.server) RETURN_IF_ERROR(live_dialer_->refusal());
  {
    const std::lock_guard lock(dialers_mutex_);
    if (server_dialer_) RETURN_IF_ERROR(server_dialer_->refusal());
    for (const auto& [address, dialer] : peer_dialers_) {
      if (!options_.server) RETURN_IF_ERROR(dialer->refusal());
    }
  }
  if (learner_.unwritten() > 0) return false;
  const absl::StatusOr<bool> synced = node_->Read([this](Transaction& transaction) {
    size_t level = 0;
    for (const auto& [id, link] : transaction.sync.links) {
      const bool counts = !options_.server || link.neighbour.role() == v1::COORDINATOR;
      level += counts && link.caught_up && link.acknowledged >= transaction.journal.Head() ? 1 : 0;
    }
    if (options_.server) return level > 0 && !HasUnjudgedSightings(transaction);
    return level >= std::max(options_.peers.size(), transaction.sync.links.size());
  });
  return synced.value_or(false);
}

v1::NodeStatus Agent::Status() {
  v1::NodeStatus status = OwnStatus(*node_, options_.data_folder);
  if (options_.listen) status.set_address(Address{options_.listen->host, port_}.ToString());
  status.set_records_waiting(status.records_waiting() + learner_.unwritten());
  perception_.Report(status);
  return status;
}

}  // namespace koalition
