#include "concept_server/second_looks.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/api/concept_calls.h"
#include "common/api/lookup.h"
#include "common/api/orders.h"
#include "common/knowledge/motion_codec.h"

namespace koalition {
namespace {

constexpr double kRoundSeconds = 3;
constexpr double kRetrySeconds = 30;
constexpr int kMaxTries = 2;

// The order for a confusion, unless its sighting has no position or has had its second look.
std::optional<v1::Order> LookOrder(const Tables& tables, const v1::Confusion& confusion) {
  const RecordId id = FindSighting(tables, confusion.sighting()).value_or("");
  const v1::SightingRow row = tables.Sighting(id).value_or(v1::SightingRow());
  if (!row.body().whereabouts().has_object() || !row.body().second_look_for().empty()) return std::nullopt;
  const v1::ConceptRow known = tables.Concept(row.root()).value_or(v1::ConceptRow());
  const auto looks = [&](const RecordId& other) {
    return tables.Sighting(other).value_or(row).body().second_look_for() == id;
  };
  if (std::ranges::any_of(known.sightings(), looks) || std::ranges::any_of(known.repeats(), looks)) return std::nullopt;
  v1::Order order;
  *order.mutable_look()->mutable_whereabouts() = row.body().whereabouts();
  order.mutable_look()->set_sighting(id);
  return order;
}

}  // namespace

bool SecondLooks::IsDue(const std::string& sighting) const {
  const auto asked = asked_.find(sighting);
  return asked == asked_.end() ||
         (asked->second.times < kMaxTries && clock_.Seconds() > asked->second.seconds + kRetrySeconds);
}

void SecondLooks::Step() {
  const double now = clock_.Seconds();
  if (now < due_seconds_) return;
  due_seconds_ = now + kRoundSeconds;
  std::vector<v1::NodeStatus> robots = roster_.Robots();
  for (auto& [sighting, asked] : asked_) {
    const auto robot = std::ranges::find(robots, asked.robot, &v1::NodeStatus::name);
    const v1::OrderStatus* order = robot == robots.end() ? nullptr : FindOrder(*robot, asked.order_id);
    if (order != nullptr && order->state() == v1::OrderStatus::RUNNING && robot->connected()) asked.seconds = now;
  }
  std::erase_if(robots, [](const v1::NodeStatus& robot) { return !robot.connected() || !robot.body().can_look(); });
  if (robots.empty()) return;

  std::vector<std::pair<v1::Confusion, v1::Order>> wanted;
  for (const v1::Confusion& confusion : OpenConfusions(node_).value_or(std::vector<v1::Confusion>())) {
    if (!IsDue(confusion.sighting())) continue;
    const auto order = node_.Read([&](Transaction& transaction) { return LookOrder(transaction.tables, confusion); });
    if (order.ok() && *order) wanted.emplace_back(confusion, **order);
  }
  for (const auto& [confusion, order] : wanted) {
    const v1::Whereabouts& seen = order.look().whereabouts();
    const auto distance = [&](const v1::NodeStatus& robot) {
      const v1::Whereabouts& own = robot.body().whereabouts();
      return own.frame() == seen.frame() ? Length(FromProto(own.robot()).at - FromProto(seen.object())) : INFINITY;
    };
    const auto nearest = std::ranges::min_element(robots, {}, distance);
    if (!IsDue(confusion.sighting()) || nearest == robots.end() || !std::isfinite(distance(*nearest))) continue;
    Asked& asked = asked_[confusion.sighting()];
    asked = {asked.times + 1, now, nearest->name(), NewOrderId()};
    roster_.Send(asked.robot, asked.order_id, order);
    robots.erase(nearest);
  }
}

}  // namespace koalition
