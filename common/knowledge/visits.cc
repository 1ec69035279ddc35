#include "common/knowledge/visits.h"

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "common/knowledge/lessons.h"

namespace koalition {

StoredVisit VisitIn(const Entry& entry) {
  return {entry.id, entry.origin.role() == v1::ROBOT ? entry.origin.name() : "", entry.record.wall_millis(),
          Parsed<v1::VisitBody>(entry.record.body())};
}

std::vector<StoredVisit> StoredVisits(const Transaction& transaction) {
  std::map<uint64_t, StoredVisit> ordered;
  for (const RecordId& id : transaction.tables.OfKind(v1::Record::VISIT)) {
    if (const std::optional<Entry> entry = transaction.journal.Get(id))
      ordered[transaction.journal.PositionOf(id)] = VisitIn(*entry);
  }
  std::vector<StoredVisit> visits;
  for (auto& [position, visit] : ordered) visits.push_back(std::move(visit));
  return visits;
}

TopologicalMap MapOf(const Transaction& transaction, const std::vector<StoredVisit>& visits) {
  std::set<std::string> taught;
  for (const LessonPart& part : LessonParts(transaction, v1::LANDMARKS)) taught.insert(part.body.name());
  TopologicalMap map;
  std::vector<Edge> measured;
  for (const StoredVisit& visit : visits) {
    if (!taught.contains(visit.body.landmark())) continue;
    std::string& place = map.places[visit.body.landmark()];
    if (!visit.body.place().empty()) place = visit.body.place();
    if (!taught.contains(visit.body.edge().from_landmark())) continue;
    map.places.try_emplace(measured.emplace_back(FromProto(visit.body.edge())).from);
  }
  map.edges = TopologicalMap::Typical(measured);
  return map;
}

v1::Edge ToProto(const Edge& edge) {
  v1::Edge message;
  message.set_from_landmark(edge.from);
  message.set_to_landmark(edge.to);
  message.set_heading_degrees(static_cast<float>(Degrees(Bearing(edge.step.at))));
  message.set_distance_meters(static_cast<float>(Length(edge.step.at)));
  message.set_turn_degrees(static_cast<float>(Degrees(edge.step.heading)));
  message.set_driven_meters(static_cast<float>(edge.driven_meters));
  return message;
}

Edge FromProto(const v1::Edge& edge) {
  return {edge.from_landmark(),
          edge.to_landmark(),
          {Direction(Radians(edge.heading_degrees())) * edge.distance_meters(), Radians(edge.turn_degrees())},
          edge.driven_meters()};
}

}  // namespace koalition
