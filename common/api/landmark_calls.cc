#include "common/api/landmark_calls.h"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "common/api/detections.h"
#include "common/vision/image_io.h"

namespace koalition {

v1::Detection ToProto(const Sight& sight) {
  const std::vector<cv::Point2f> corners = sight.Outline();
  v1::Detection detection = ToProto(Detection{{nullptr, sight.score}, {corners.begin(), corners.end()}});
  detection.set_name(sight.view->name);
  for (const cv::Point2f corner : corners) {
    for (const float value : {corner.x, corner.y}) detection.add_corners(std::round(value * 10) / 10);
  }
  return detection;
}

absl::StatusOr<v1::RecognizeResponse> FindLandmarks(Node& node, const v1::FindLandmarksRequest& request) {
  const std::string name = !request.method().empty()         ? request.method()
                           : node.profile().published_method ? "svalr"
                                                             : "default";
  const auto method = std::ranges::find(kLandmarkMethods, name);
  RETURN_IF_ERROR(Require(method != kLandmarkMethods.end(), "the method is default, thorough, svalr or svalr-full"));
  node.models().Refresh();
  const auto landmarks = node.models().landmarks();
  if (!landmarks) return absl::FailedPreconditionError("there are no landmarks yet; see `koalition landmarks add`");
  ASSIGN_OR_RETURN(const cv::Mat picture, DecodeImage(request.image()));
  v1::RecognizeResponse response;
  for (const Sight& sight :
       landmarks->finder.Find(picture, static_cast<LandmarkMethod>(method - kLandmarkMethods.begin())))
    *response.add_detections() = ToProto(sight);
  return response;
}

v1::LandmarkMap ToProto(const TopologicalMap& map) {
  v1::LandmarkMap message;
  for (const auto& [name, place] : map.places) {
    v1::LandmarkMap::Landmark& landmark = *message.add_landmarks();
    landmark.set_name(name);
    landmark.set_place(place);
  }
  for (const Edge& edge : map.edges) *message.add_edges() = ToProto(edge);
  return message;
}

TopologicalMap FromProto(const v1::LandmarkMap& message) {
  TopologicalMap map;
  for (const v1::LandmarkMap::Landmark& landmark : message.landmarks()) map.places[landmark.name()] = landmark.place();
  for (const v1::Edge& edge : message.edges()) {
    map.edges.push_back(FromProto(edge));
    map.places.insert({{edge.from_landmark(), ""}, {edge.to_landmark(), ""}});
  }
  return map;
}

absl::StatusOr<v1::LandmarkMap> GetMap(Node& node, const v1::GetMapRequest& request) {
  std::vector<StoredVisit> visits;
  ASSIGN_OR_RETURN(const TopologicalMap map, node.Read([&](Transaction& transaction) {
    return MapOf(transaction, visits = StoredVisits(transaction));
  }));
  std::map<std::string, const StoredVisit*> latest;
  std::ranges::stable_sort(visits, {}, &StoredVisit::wall_millis);
  for (const StoredVisit& visit : visits) {
    if (!visit.robot.empty()) latest[visit.body.landmark()] = &visit;
  }
  v1::LandmarkMap message = ToProto(map);
  for (v1::LandmarkMap::Landmark& landmark : *message.mutable_landmarks()) {
    const StoredVisit* visit = latest[landmark.name()];
    if (visit == nullptr) continue;
    landmark.set_robot(visit->robot);
    landmark.set_time(TimeText(visit->wall_millis));
    if (visit->body.has_whereabouts()) *landmark.mutable_whereabouts() = visit->body.whereabouts();
  }
  if (request.picture()) message.set_picture(EncodePng(map.Draw()));
  return message;
}

}  // namespace koalition
