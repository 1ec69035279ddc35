#pragma once

#include <string>

#include "common/base/status.h"

namespace koalition {

// Raise this when views made by one release can no longer be matched against those of another.
inline constexpr uint32_t kFeatureVersion = 1;

// No view is larger, whatever the profile.
inline constexpr int kMaxCutoutSide = 320;
inline constexpr int kMaxKeypoints = 400;

// The settings that every node of a team must share.
struct Profile {
  std::string name;
  bool published_method;  // Judge and recognise as the paper does.
  int max_views;          // In one sighting.
  int cutout_side;        // The longer side of a view's picture, at most, in pixels.
  int max_keypoints;      // In one view.
  size_t max_view_bytes;  // For all the views of one sighting, as sent.
};

const Profile& DefaultProfile();

// "default" or "paper".
absl::StatusOr<const Profile*> FindProfile(absl::string_view name);

}  // namespace koalition
