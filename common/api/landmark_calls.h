#pragma once

#include "common/knowledge/visits.h"
#include "common/landmarks/finder.h"
#include "koalition/v1/api.pb.h"

namespace koalition {

// The calls of api.proto that find landmarks and read their map.
absl::StatusOr<v1::RecognizeResponse> FindLandmarks(Node& node, const v1::FindLandmarksRequest& request);
absl::StatusOr<v1::ListLandmarksResponse> ListLandmarks(Node& node, const v1::ListLandmarksRequest& request);
absl::StatusOr<v1::Landmark> GetLandmark(Node& node, const v1::GetLandmarkRequest& request);
absl::StatusOr<v1::LandmarkMap> GetMap(Node& node, const v1::GetMapRequest& request);

v1::Landmark DescribeVisit(const StoredVisit& visit);
v1::Detection ToProto(const Sight& sight);
v1::LandmarkMap ToProto(const TopologicalMap& map);
TopologicalMap FromProto(const v1::LandmarkMap& message);

}  // namespace koalition
