#pragma once

#include "common/knowledge/node.h"
#include "koalition/v1/api.pb.h"

namespace koalition {

// The calls of api.proto that read concepts, sightings and confusions. A long list is read in many short transactions,
// so that it holds up nothing else.

absl::StatusOr<v1::ListConceptsResponse> ListConcepts(Node& node, const v1::ListConceptsRequest& request);
absl::StatusOr<v1::Concept> GetConcept(Node& node, const v1::GetConceptRequest& request);
absl::StatusOr<v1::ListSightingsResponse> ListSightings(Node& node, const v1::ListSightingsRequest& request);
absl::StatusOr<v1::Sighting> GetSighting(Node& node, const v1::GetSightingRequest& request);
absl::StatusOr<v1::ListConfusionsResponse> ListConfusions(Node& node, const v1::ListConfusionsRequest& request);
absl::StatusOr<v1::Confusion> GetConfusion(Node& node, const v1::GetConfusionRequest& request);
absl::StatusOr<v1::RecognizeResponse> Recognize(Node& node, const v1::RecognizeRequest& request);

// Every open confusion, once for each pair of concepts, likeliest first.
absl::StatusOr<std::vector<v1::Confusion>> OpenConfusions(Node& node);

}  // namespace koalition
