#include "concept_server/coordinator.h"

#include "common/api/concept_queries.h"
#include "common/api/node_status.h"
#include "common/api/robot_calls.h"
#include "common/base/log.h"
#include "common/journal/postgres_bus.h"
#include "common/net/discovery.h"
#include "common/net/fleet_service.h"
#include "concept_server/api.h"
#include "concept_server/landmark_edits.h"

namespace koalition {

Coordinator::Coordinator(std::unique_ptr<Node> node, CoordinatorOptions options)
    : node_(std::move(node)),
      options_(std::move(options)),
      leads_(options_.database.empty()),
      roster_(node_->clock(), leads_ ? Roster::Relay() : std::bind_front(&Coordinator::Relay, this)),
      dispatcher_(*node_, roster_),
      second_looks_(*node_, roster_, node_->clock()),
      judge_(*node_, Budget(), [this](const RecordId& id) { Announce(*node_, id, options_.on_verdict); }),
      worker_([this] { return Step(); }),
      upkeep_([this] {
        dispatcher_.KeepStops();
        dispatcher_.RememberBodies();
        if (leads_) second_looks_.Step();
        return 1.0;
      }),
      trimmer_([this] { return leads_ ? TrimVisits(*node_).IgnoreError() : void(), 60.0; }),
      subscription_(node_->Subscribe([this] { worker_.Wake(); })),
      fleet_service_(MakeFleetService(
          *node_,
          [this](const v1::LiveReport& report, const std::string& host, const LiveSender& send) {
            roster_.Report(report, host, send);
          },
          [] { return true; })),
      api_(MakeApi(*node_, publisher_, [this] { return Status(); })) {
  api_->Add<v1::OrderRobotsRequest>("OrderRobots", Right::kEdit,
                                    [this](const auto& request) { return dispatcher_.Order(request); });
  api_->Add<v1::GetFrameRequest>(
      "GetFrame", Right::kEdit, [this](const auto& request) -> absl::StatusOr<v1::LiveFrame> {
        if (roster_.Robots(request.robot()).empty()) return NoSuchRobot(request.robot());
        return AwaitFrame(request.robot(), [&] { return roster_.WantFrame(request.robot()); });
      });
}

// The bus calls the roster, which calls the bus.
Coordinator::~Coordinator() {
  publisher_.Quit();
  std::unique_lock lock(mutex_);
  const std::unique_ptr<PostgresBus> bus = std::move(bus_);
  lock.unlock();
}

void Coordinator::Relay(const v1::Relayed& message) {
  const std::lock_guard lock(mutex_);
  if (bus_) bus_->Send(message.SerializeAsString());
}

double Coordinator::FollowDatabase() {
  const absl::StatusOr<bool> leads = node_->Leads();
  if (const bool now = leads.value_or(false); leads_.exchange(now) != now) {
    Log(LogLevel::kInfo, now ? "this server now judges and trains" : "this server no longer judges and trains");
    worker_.Wake();
  }
  const std::lock_guard lock(mutex_);
  if (absl::IsFailedPrecondition(leads.status())) fatal_ = leads.status();
  return leads.ok() ? 0.02 : 0.3;
}

absl::Status Coordinator::fatal() const {
  const std::lock_guard lock(mutex_);
  return fatal_;
}

absl::StatusOr<std::unique_ptr<Coordinator>> Coordinator::Start(std::unique_ptr<Node> node,
                                                                CoordinatorOptions options) {
  std::unique_ptr<Coordinator> started(new Coordinator(std::move(node), std::move(options)));
  if (Coordinator& self = *started; !self.options_.database.empty()) {
    const std::lock_guard lock(self.mutex_);
    self.bus_ = std::make_unique<PostgresBus>(
        self.options_.database, [&self](const std::string& bytes) { self.roster_.Hear(Parsed<v1::Relayed>(bytes)); });
    self.follower_ = std::make_unique<Worker>([&self] { return self.FollowDatabase(); });
  }
  ASSIGN_OR_RETURN(started->listener_,
                   Listener::Start(started->options_.listen, started->node().author().credentials.get(),
                                   {started->fleet_service_.get(), started->api_->ForListener()}));
  if (!started->address().IsLoopback())
    started->announcer_ = AnnounceCoordinator(started->address().port, *started->node().author().credentials);
  return started;
}

double Coordinator::Step() {
  if (!leads_) return 0.25;
  const absl::StatusOr<bool> more = judge_.Step();
  if (!more.ok()) Log(LogLevel::kError, absl::StrCat("cannot judge: ", more.status().message()));
  return more.value_or(false) ? 0 : 0.25;
}

void Announce(Node& node, const RecordId& id, const VerdictHandler& handler) {
  if (!handler) return;
  const auto described = node.Read([&](Transaction& transaction) {
    return std::pair(DescribeSighting(transaction.tables, id), transaction.tables.RootOf(id));
  });
  if (described.ok() && !described->second.empty()) handler(described->first, ConceptId(described->second));
}

absl::StatusOr<v1::TeamStatus> Coordinator::Status() {
  v1::NodeStatus own = OwnStatus(*node_, options_.data_folder);
  own.set_leads(leads_);
  return TeamStatus(*node_, own, roster_.Robots());
}

}  // namespace koalition
