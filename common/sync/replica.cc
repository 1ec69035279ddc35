#include "common/sync/replica.h"

#include <algorithm>

namespace koalition {

bool Claims::IsFree(const std::string& item, uint64_t link, double now) const {
  const auto claim = claims_.find(item);
  return claim == claims_.end() || claim->second.link == link || now > claim->second.since + kSeconds;
}

void Claims::ReleaseAll(uint64_t link) {
  std::erase_if(claims_, [link](const auto& entry) { return entry.second.link == link; });
}

bool SyncState::MayHaveVerdictComing(const RecordId& id, double now) const {
  if (now < std::min(elsewhere_until_seconds, elsewhere_since_seconds + kBacklogSeconds)) return true;
  return std::ranges::any_of(backlogs, [&](const auto& entry) {
    const auto held = entry.second.deadlines.find(id);
    return held != entry.second.deadlines.end() && now < std::min(held->second, entry.second.until_seconds);
  });
}

}  // namespace koalition
