#include "common/api/node_calls.h"

#include "common/api/concept_calls.h"
#include "common/api/concept_queries.h"
#include "common/api/landmark_calls.h"
#include "common/api/model_calls.h"
#include "common/api/robot_calls.h"
#include "common/api/tokens.h"
#include "common/api/watch.h"

namespace koalition {

void AddNodeCalls(Service& service, Node& node, StatusSource status) {
  const auto read = [&](const char* method, auto work) { service.Add(method, Right::kRead, node, work); };
  read("ListConcepts", ListConcepts);
  read("GetConcept", GetConcept);
  read("ListSightings", ListSightings);
  read("GetSighting", GetSighting);
  read("ListConfusions", ListConfusions);
  read("GetConfusion", GetConfusion);
  read("Recognize", Recognize);
  read("ListPlaces", ListPlaces);
  read("GetPlace", GetPlace);
  read("ClassifyPlace", ClassifyPlace);
  read("DrawPlaceGraph", DrawPlaceGraph);
  read("ListLessons", ListLessons);
  read("ListModels", ListModels);
  read("GetModel", GetModel);
  read("ListLandmarks", ListLandmarks);
  read("GetLandmark", GetLandmark);
  read("FindLandmarks", FindLandmarks);
  read("GetMap", GetMap);
  service.Add<v1::LocateObjectRequest>("LocateObject", Right::kRead, [&node](const auto& request) {
    return node.Read([&](Transaction& transaction) { return LocateObject(transaction.tables, request.name()); });
  });
  service.AddStream<v1::WatchRequest>("Watch", Right::kRead,
                                      [&node](const auto& request) { return Watch(node, request); });
  service.Add<v1::GetStatusRequest>("GetStatus", Right::kRead, [status](const auto&) { return status(); });
  service.Add<v1::ListRobotsRequest>("ListRobots", Right::kRead, [status](const auto& request) {
    const auto team = status();
    return team.ok() ? ListRobots(*team, request) : team.status();
  });
  service.Add<v1::GetRobotRequest>("GetRobot", Right::kRead, [status](const auto& request) {
    const auto team = status();
    return team.ok() ? GetRobot(*team, request) : team.status();
  });
  service.Add("IssueToken", Right::kEdit, node, IssueToken);
  service.Add("RevokeToken", Right::kEdit, node, RevokeToken);
}

}  // namespace koalition
