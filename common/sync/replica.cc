#include "common/sync/replica.h"

#include <algorithm>

namespace koalition {

bool Claims::IsFree(const std::string& item, uint64_t link, double now) const {
  constexpr double kClaimSeconds = 1.5;
  const auto claim = claims_.find(item);
  return claim == claims_.end() || claim->second.link == link || now > claim->second.since + kClaimSeconds;
}

void Claims::ReleaseAll(uint64_t link) {
  std::erase_if(claims_, [link](const auto& entry) { return entry.second.link == link; });
}

bool SyncState::MayHaveVerdictComing(const RecordId& id, double now) const {
  return std::ranges::any_of(
      backlogs, [&](const auto& entry) { return now < entry.second.until_seconds && entry.second.ids.contains(id); });
}

}  // namespace koalition
