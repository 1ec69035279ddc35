#pragma once

#include "common/concepts/profile.h"
#include "common/journal/record.h"

namespace koalition {

inline constexpr int kMaxListedSightings = 64;  // In each of a sighting's or a verdict's lists.
inline constexpr int kMaxEditedSightings = 4000;

// Checks the body of a sighting, a verdict or an edit. Other kinds pass.
absl::Status CheckBody(const Entry& entry, const Profile& profile);

}  // namespace koalition
