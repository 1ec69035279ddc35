#pragma once

#include "common/knowledge/node.h"
#include "koalition/v1/api.pb.h"

// The operator's calls, as api.proto describes them. Each is one transaction on a coordinator's node.

namespace koalition {

absl::StatusOr<v1::Concept> UpdateConcept(Node& node, const v1::UpdateConceptRequest& request);
absl::StatusOr<v1::Concept> MergeConcepts(Node& node, const v1::MergeConceptsRequest& request);
absl::StatusOr<v1::ListConceptsResponse> SplitConcept(Node& node, const v1::SplitConceptRequest& request);
absl::StatusOr<v1::ListConceptsResponse> SeparateConcepts(Node& node, const v1::SeparateConceptsRequest& request);
absl::StatusOr<v1::Concept> ForgetConcept(Node& node, const v1::ForgetConceptRequest& request);
absl::StatusOr<v1::Concept> TeachConcept(Node& node, const v1::TeachConceptRequest& request);
absl::StatusOr<v1::RevokeCertificateResponse> RevokeCertificate(Node& node,
                                                                const v1::RevokeCertificateRequest& request);

}  // namespace koalition
