#include "robot_agent/agent.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "common/api/node_calls.h"
#include "common/api/node_status.h"
#include "common/api/orders.h"
#include "common/api/robot_calls.h"
#include "common/net/fleet_service.h"
#include "robot_agent/camera_service.h"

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
    : options_(std::move(options)),
      robot_(std::move(node), options_.data_folder, options_.driving),
      api_(kApiService, &robot_.node()),
      worker_([this] { return robot_.node().models().Refresh(), robot_.learner().Step() ? 0 : 1; }),
      subscription_(robot_.node().Subscribe([this] { worker_.Wake(); })),
      upkeep_([this] { return KeepUp(); }) {
  AddNodeCalls(api_, robot_.node(), [this] { return TeamStatus(robot_.node(), Status(), {}); });
  api_.Add<v1::OrderRobotsRequest>("OrderRobots", Right::kEdit, [this](const auto& request) { return Order(request); });
  api_.Add<v1::GetFrameRequest>("GetFrame", Right::kEdit, [this](const auto& request) -> absl::StatusOr<v1::LiveFrame> {
    if (request.robot() != robot_.node().author().name) return absl::NotFoundError("an agent has only its own frames");
    Viewfinder& viewfinder = robot_.perception().viewfinder();
    return AwaitFrame(request.robot(), [&] { return viewfinder.Want(), viewfinder.Latest(); });
  });
}

// The listener's calls use the other members.
Agent::~Agent() {
  controller_.reset();
  if (control_) control_->Halt();
  listener_.reset();
}

absl::StatusOr<std::unique_ptr<Agent>> Agent::Start(std::unique_ptr<Node> node, AgentOptions options) {
  const Credentials* credentials = node->author().credentials.get();
  for (const Address& server : options.servers) RETURN_IF_ERROR(CheckReachableSafely(server, credentials));
  for (const Address& peer : options.peers) RETURN_IF_ERROR(CheckReachableSafely(peer, credentials));
  node->models().Refresh();
  std::unique_ptr<Agent> started(new Agent(std::move(node), std::move(options)));
  Agent& agent = *started;
  if (agent.options_.listen) RETURN_IF_ERROR(agent.Listen());
  if (agent.options_.driving) RETURN_IF_ERROR(agent.StartDriving());
  if (!agent.options_.servers.empty()) {
    const auto report = [&agent] {
      v1::LiveReport message = agent.robot_.Report();
      message.mutable_status()->set_address(agent.ListenAddress());
      return message;
    };
    const auto on_end = [&agent] { agent.robot_.LoseContact(); };
    agent.live_dialer_ = DialLive(agent.node(), agent.options_.servers,
                                  {[&agent] { return agent.robot_.TakeNews(); }, report,
                                   [&agent](const v1::LiveReply& reply) { agent.OnReply(reply); }, on_end});
  }
  return started;
}

absl::Status Agent::Listen() {
  fleet_service_ = MakeFleetService(node(), nullptr, [this] { return sharing_.load(); });

  std::vector<grpc::Service*> services = {fleet_service_.get(), api_.ForListener()};
  if (options_.push_frame) {
    camera_service_ = MakeCameraService(node(), options_.push_frame);
    services.push_back(camera_service_->ForListener());
  }
  ASSIGN_OR_RETURN(listener_, Listener::Start(options_.listen, node().author().credentials.get(), services));
  port_ = listener_->address().port;
  return absl::OkStatus();
}

std::string Agent::ListenAddress() const {
  return options_.listen ? Address{options_.listen->host, port_}.ToString() : "";
}

absl::Status Agent::StartDriving() {
  ASSIGN_OR_RETURN(std::unique_ptr<Base> base, options_.open_base());
  control_ = std::make_unique<ControlLoop>(*robot_.pilot(), std::move(base), options_.open_base);
  controller_ = std::make_unique<Worker>([this] {
    const double start = SystemClock().Seconds();
    options_.quitting() ? control_->Halt() : control_->Step();
    return std::max(0.0, start + kControlSeconds - SystemClock().Seconds());
  });
  return absl::OkStatus();
}

absl::StatusOr<v1::OrderRobotsResponse> Agent::Order(const v1::OrderRobotsRequest& request) {
  const std::string& name = node().author().name;
  RETURN_IF_ERROR(CheckOrder(request));
  RETURN_IF_ERROR(Require(request.robot() == name || request.robot().empty(), "that is the agent of ", name,
                          ", which takes orders for that name alone; give it, or ask the coordinator"));
  const std::string id = NewOrderId();
  robot_.Take(id, request.order(), node().clock().Seconds() + LifeSeconds(request.order()));
  return AwaitOrder(id, {name}, [this](const std::string&) { return Status(); });
}

void Agent::Share() {
  const std::lock_guard lock(dialers_mutex_);
  if (sharing_.exchange(true)) return;
  if (!options_.servers.empty()) server_dialer_ = DialSync(node(), options_.servers, kCoordinatorHost);
  DialPeers(!options_.servers.empty() ? node().Setting(kPeersSetting) : "");
}

void Agent::OnReply(const v1::LiveReply& reply) {
  robot_.OnReply(reply);
  if (reply.peers().empty() || reply.peers_size() > kMaxSuggestedPeers) return;
  const std::lock_guard lock(suggested_mutex_);
  suggested_peers_ = absl::StrJoin(reply.peers(), " ");
}

// What replies call for and the disk may delay. The peers are stored, so that a robot that restarts while the
// coordinator is off still finds them.
double Agent::KeepUp() {
  robot_.SettleOrders();
  std::unique_lock taking(suggested_mutex_);
  const std::string suggested = std::exchange(suggested_peers_, "");
  taking.unlock();
  if (!suggested.empty()) {
    node().SetSetting(kPeersSetting, suggested).IgnoreError();
    const std::lock_guard lock(dialers_mutex_);
    if (sharing_) DialPeers(suggested);
  }
  return options_.driving ? 0.02 : 0.2;
}

void Agent::DialPeers(const std::string& suggested) {
  std::map<std::string, Address> wanted;
  for (const Address& peer : options_.peers) wanted[peer.ToString()] = peer;
  for (const absl::string_view text : absl::StrSplit(suggested, ' ', absl::SkipEmpty())) {
    if (const absl::StatusOr<Address> peer = Address::Parse(text); peer.ok()) wanted[peer->ToString()] = *peer;
  }
  std::erase_if(peer_dialers_, [&](const auto& entry) { return !wanted.contains(entry.first); });
  for (const auto& [text, peer] : wanted) {
    if (!peer_dialers_.contains(text)) peer_dialers_[text] = DialSync(node(), {peer}, kAnyNodeHost);
  }
}

absl::StatusOr<bool> Agent::IsSynced() {
  if (!options_.servers.empty()) RETURN_IF_ERROR(live_dialer_->refusal());
  {
    const std::lock_guard lock(dialers_mutex_);
    if (server_dialer_) RETURN_IF_ERROR(server_dialer_->refusal());
    for (const auto& [address, dialer] : peer_dialers_) {
      if (options_.servers.empty()) RETURN_IF_ERROR(dialer->refusal());
    }
  }
  if (unwritten() > 0) return false;
  const absl::StatusOr<bool> synced = node().Read([this](Transaction& transaction) {
    size_t level = 0;
    for (const auto& [id, link] : transaction.sync.links) {
      const bool counts = options_.servers.empty() || link.neighbour.role() == v1::COORDINATOR;
      level += counts && link.caught_up && link.acknowledged >= transaction.journal.Head() ? 1 : 0;
    }
    if (!options_.servers.empty()) return level > 0 && !HasUnjudgedSightings(transaction);
    return level >= std::max(options_.peers.size(), transaction.sync.links.size());
  });
  return synced.value_or(false);
}

v1::NodeStatus Agent::Status() {
  v1::NodeStatus status = robot_.Status();
  status.set_address(ListenAddress());
  return status;
}

}  // namespace koalition
