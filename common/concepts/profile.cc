#include "common/concepts/profile.h"

namespace koalition {

const Profile& DefaultProfile() {
  static const Profile profile{.name = "default",
                               .published_method = false,
                               .max_views = 12,
                               .cutout_side = 112,
                               .max_keypoints = 60,
                               .max_view_bytes = 58'000};
  return profile;
}

absl::StatusOr<const Profile*> FindProfile(absl::string_view name) {
  static const Profile paper{.name = "paper",
                             .published_method = true,
                             .max_views = 24,
                             .cutout_side = kMaxCutoutSide,
                             .max_keypoints = kMaxKeypoints,
                             .max_view_bytes = 1'000'000};
  if (name == DefaultProfile().name) return &DefaultProfile();
  if (name == paper.name) return &paper;
  return absl::InvalidArgumentError(absl::StrCat("no profile is called '", name, "'; use default or paper"));
}

}  // namespace koalition
