#pragma once

#include "common/knowledge/tables.h"

namespace koalition {

// Works out again the concepts of everything that is linked to `seeds`, and adds the roots of all concepts that were
// or are among them to `changed`.
//
// The result depends on which sightings, verdicts and edits the tables hold, and never on the order in which they
// came. That is why all nodes agree.
void Regroup(Tables& tables, const std::set<RecordId>& seeds, std::set<RecordId>& changed);

}  // namespace koalition
