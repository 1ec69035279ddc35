#pragma once

#include "concept_server/publisher.h"

namespace koalition {

// The calls of api.proto that teach a landmark and replace the map.
absl::StatusOr<v1::AddLandmarkResponse> AddLandmark(Node& node, Publisher& publisher,
                                                    const v1::AddLandmarkRequest& request);
absl::StatusOr<v1::LandmarkMap> ImportMap(Node& node, const v1::LandmarkMap& request);

// Retires all but the latest three visits along each edge. Errors are the disk's.
absl::Status TrimVisits(Node& node);

}  // namespace koalition
