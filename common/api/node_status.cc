#include "common/api/node_status.h"

#include <algorithm>

#include "common/base/release.h"
#include "common/base/text.h"

namespace koalition {
namespace {

// Out of contact, the sightings that have no verdict stand in for what the coordinator lacks.
uint32_t RecordsWaiting(Transaction& transaction) {
  const auto unjudged = static_cast<uint32_t>(transaction.tables.Waiting(Queue::kUnjudged).size());
  if (transaction.journal.author().role == v1::COORDINATOR) return unjudged;
  for (const auto& [id, link] : transaction.sync.links) {
    if (link.neighbour.role() == v1::COORDINATOR) return transaction.journal.After(link.acknowledged, 100'000).size();
  }
  return unjudged;
}

}  // namespace

v1::NodeStatus OwnStatus(Node& node, const Path& data_folder) {
  v1::NodeStatus status;
  status.set_name(node.author().name);
  status.set_role(node.author().role);
  status.set_release(kRelease);
  status.set_connected(true);
  status.set_last_contact_seconds(0);
  if (!data_folder.empty()) status.set_free_disk_megabytes(FreeDiskBytes(data_folder) / 1'000'000);
  node.Read([&](Transaction& transaction) {
        status.set_records_waiting(RecordsWaiting(transaction));
        status.set_records_skipped(transaction.sync.skipped);
        return true;
      })
      .IgnoreError();  // It shows as the storage fault.
  status.set_storage_fault(Printable(node.storage_fault()));
  return status;
}

absl::StatusOr<v1::TeamStatus> TeamStatus(Node& node, const v1::NodeStatus& own, std::vector<v1::NodeStatus> reported) {
  v1::TeamStatus team;
  std::set<std::string> listed = {own.name()};
  for (const v1::NodeStatus& status : reported) listed.insert(status.name());
  const auto add = [&](const auto& source) -> v1::NodeStatus* {
    if (source.name().empty() || !listed.insert(source.name()).second) return nullptr;
    v1::NodeStatus& status = reported.emplace_back();
    status.set_name(source.name());
    status.set_role(source.role());
    status.set_release(source.release());
    return &status;
  };
  node.Read([&](Transaction& transaction) {
        for (const auto& [id, link] : transaction.sync.links) {
          if (v1::NodeStatus* status = add(link.neighbour)) {
            status->set_connected(true);
            status->set_last_contact_seconds(0);  // Keepalives end a link that has gone silent.
          }
        }
        // The origins that no other follows are each node's latest.
        const Origins& origins = transaction.journal.origins();
        std::map<std::string, v1::OriginBody> latest;
        for (const std::string& origin : origins.All()) latest[origin] = origins.Get(origin).value_or(v1::OriginBody());
        std::set<std::string> followed;
        for (const auto& [origin, body] : latest) followed.insert(body.previous());
        for (const auto& [origin, body] : latest) {
          if (!followed.contains(origin)) add(body);
        }
        team.set_unjudged_sightings(transaction.tables.Waiting(Queue::kUnjudged).size());
        return true;
      })
      .IgnoreError();  // It shows as the storage fault, and the robots are still worth telling of.
  std::ranges::stable_sort(reported, NaturalLess, &v1::NodeStatus::name);
  *team.add_nodes() = own;
  team.mutable_nodes()->Add(reported.begin(), reported.end());
  team.set_profile(node.profile().name);
  team.set_concepts(node.library()->concepts.size());
  return team;
}

}  // namespace koalition
