#include "robot_agent/destinations.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "common/api/concept_queries.h"
#include "common/api/lookup.h"
#include "common/knowledge/lessons.h"
#include "common/knowledge/motion_codec.h"
#include "common/knowledge/visits.h"

namespace koalition {

namespace {

absl::StatusOr<Destination> FindDestination(const Transaction& transaction, const TopologicalMap& map,
                                            const std::string& target, const std::string& frame) {
  Destination destination{target};
  if (std::ranges::any_of(LessonParts(transaction, v1::LANDMARKS),
                          [&](const LessonPart& part) { return part.body.name() == target; }))
    return Destination{target, {target}};

  const v1::LocateObjectResponse seen = LocateObject(transaction.tables, target).value_or(v1::LocateObjectResponse());
  for (const v1::Concept& known : seen.concepts()) {
    const RecordId id = FindSighting(transaction.tables, known.sightings(0).id()).value_or("");
    const v1::SightingBody body = transaction.tables.Sighting(id).value_or(v1::SightingRow()).body();
    if (map.places.contains(body.landmark()))
      return Destination{target, {body.landmark()}, FromProto(body.from_landmark())};
    if (body.whereabouts().frame() == frame) return Destination{target, {}, FromProto(body.whereabouts().robot())};
  }
  RETURN_IF_ERROR(Require(seen.concepts().empty(), "'", target,
                          "' was last seen near no landmark, and in another frame of reference"));

  for (const auto& [name, place] : map.places) {
    if (place == target) destination.landmarks.insert(name);
  }
  RETURN_IF_ERROR(Require(!destination.landmarks.empty(),
                          "it knows no landmark, no object and no place with a landmark that is called '", target,
                          "'"));
  return destination;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Behaviour>> PlanGoTo(Node& node, const std::string& target, const std::string& frame,
                                                    const Fixes& fixes) {
  std::unique_ptr<Behaviour> drive;
  RETURN_IF_ERROR(node.Transact([&](Transaction& transaction) {
    TopologicalMap map = MapOf(transaction, StoredVisits(transaction));
    ASSIGN_OR_RETURN(Destination destination, FindDestination(transaction, map, target, frame));
    drive = MakeGoTo(std::move(map), std::move(destination), fixes);
    return absl::OkStatus();
  }));
  return drive;
}

}  // namespace koalition
