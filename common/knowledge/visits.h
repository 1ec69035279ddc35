#pragma once

#include <string>
#include <vector>

#include "common/knowledge/node.h"
#include "common/landmarks/topological_map.h"

namespace koalition {

struct StoredVisit {
  RecordId id;
  std::string robot;  // Empty for an imported one.
  int64_t wall_millis = 0;
  v1::VisitBody body;
};

StoredVisit VisitIn(const Entry& entry);

// In the order in which this node got them.
std::vector<StoredVisit> StoredVisits(const Transaction& transaction);

// The map that the visits give, of the landmarks that still have a lesson.
TopologicalMap MapOf(const Transaction& transaction, const std::vector<StoredVisit>& visits);

v1::Edge ToProto(const Edge& edge);
Edge FromProto(const v1::Edge& edge);

}  // namespace koalition
