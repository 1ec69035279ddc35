#pragma once

#include "common/knowledge/tables.h"

namespace koalition {

// Finds a sighting by its id or a concept's, or by the start of one.
absl::StatusOr<RecordId> FindSighting(const Tables& tables, const std::string& text);

// Finds a concept by a whole id, a name, or the start of an id, in that order. A name that several share is an error
// that lists them.
absl::StatusOr<v1::ConceptRow> FindConcept(const Tables& tables, const std::string& text);

}  // namespace koalition
