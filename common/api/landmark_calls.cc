#include "common/api/landmark_calls.h"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "common/api/detections.h"
#include "common/api/listing.h"
#include "common/knowledge/lessons.h"
#include "common/vision/image_io.h"

namespace koalition {

namespace {

// Those on the map, and those that no robot has seen yet.
absl::StatusOr<std::map<std::string, v1::Landmark>> Landmarks(Node& node) {
  ASSIGN_OR_RETURN(const v1::LandmarkMap map, GetMap(node, {}));
  ASSIGN_OR_RETURN(const auto parts,
                   node.Read([](Transaction& transaction) { return LessonParts(transaction, v1::LANDMARKS); }));
  std::map<std::string, v1::Landmark> landmarks;
  for (const LessonPart& part : parts) landmarks[part.body.name()].set_name(part.body.name());
  for (const v1::Landmark& landmark : map.landmarks()) landmarks[landmark.name()] = landmark;
  return landmarks;
}

}  // namespace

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
  ASSIGN_OR_RETURN(const ReducedImage image, DecodeReduced(request.image(), kSearchedSide));
  v1::RecognizeResponse response;
  for (const Sight& sight :
       landmarks->finder.Find(image.picture, static_cast<LandmarkMethod>(method - kLandmarkMethods.begin())))
    Enlarge(*response.add_detections() = ToProto(sight), image.divisor);
  return response;
}

v1::LandmarkMap ToProto(const TopologicalMap& map) {
  v1::LandmarkMap message;
  for (const auto& [name, place] : map.places) {
    v1::Landmark& landmark = *message.add_landmarks();
    landmark.set_name(name);
    landmark.set_place(place);
  }
  for (const Edge& edge : map.edges) *message.add_edges() = ToProto(edge);
  return message;
}

TopologicalMap FromProto(const v1::LandmarkMap& message) {
  TopologicalMap map;
  for (const v1::Landmark& landmark : message.landmarks()) map.places[landmark.name()] = landmark.place();
  for (const v1::Edge& edge : message.edges()) {
    map.edges.push_back(FromProto(edge));
    map.places.insert({{edge.from_landmark(), ""}, {edge.to_landmark(), ""}});
  }
  return map;
}

v1::Landmark DescribeVisit(const StoredVisit& visit) {
  v1::Landmark landmark;
  landmark.set_name(visit.body.landmark());
  landmark.set_place(visit.body.place());
  landmark.set_robot(visit.robot);
  landmark.set_time(TimeText(visit.wall_millis));
  if (visit.body.has_whereabouts()) *landmark.mutable_whereabouts() = visit.body.whereabouts();
  return landmark;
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
  for (v1::Landmark& landmark : *message.mutable_landmarks()) {
    const StoredVisit* visit = latest[landmark.name()];
    if (visit == nullptr) continue;
    const std::string place = landmark.place();
    landmark = DescribeVisit(*visit);
    landmark.set_place(place);
  }
  if (request.picture()) message.set_picture(EncodePng(map.Draw()));
  return message;
}

absl::StatusOr<v1::ListLandmarksResponse> ListLandmarks(Node& node, const v1::ListLandmarksRequest& request) {
  ASSIGN_OR_RETURN(const Listing listing, Listing::Of(request));
  ASSIGN_OR_RETURN(const auto landmarks, Landmarks(node));
  v1::ListLandmarksResponse response;
  for (const auto& [name, each] : landmarks) {
    if (listing.HasName(name) && listing.HasRobot(each.robot()) && listing.HasPlace(each.place()) &&
        listing.HasTime(each.time()))
      *response.add_landmarks() = each;
  }
  response.set_next_page_token(listing.KeepPage(*response.mutable_landmarks(), std::mem_fn(&v1::Landmark::name)));
  return response;
}

absl::StatusOr<v1::Landmark> GetLandmark(Node& node, const v1::GetLandmarkRequest& request) {
  ASSIGN_OR_RETURN(const auto landmarks, Landmarks(node));
  if (landmarks.contains(request.name())) return landmarks.at(request.name());
  return absl::NotFoundError(absl::StrCat("no landmark is called '", request.name(), "'"));
}

}  // namespace koalition
