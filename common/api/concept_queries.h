#pragma once

#include "common/knowledge/tables.h"
#include "koalition/v1/api.pb.h"

// The tables, as the public API tells them.

namespace koalition {

v1::Sighting DescribeSighting(const Tables& tables, const RecordId& id);

// With its sightings and their verdicts, and with `edits` those too.
v1::Concept DescribeConcept(const Tables& tables, const v1::ConceptRow& row, bool edits);

absl::StatusOr<v1::LocateObjectResponse> LocateObject(const Tables& tables, const std::string& name);

// The open confusions in a sighting's verdict. One is open until the two are merged, separated by an operator, seen in
// one frame, or told apart by a second look.
std::vector<v1::Confusion> ConfusionsOf(const Tables& tables, const RecordId& sighting);

}  // namespace koalition
