#pragma once

#include <string>
#include <vector>

#include "common/concepts/library.h"
#include "common/concepts/profile.h"

// Views to and from the bytes that are sent and stored.

namespace koalition {

// Runs SIFT on the cutouts and makes a ViewsBlob within the profile's byte budget. Pictures get up to three quarters
// of it, and each view's strongest features the rest.
std::string EncodeViews(const std::vector<Cutout>& cutouts, const Profile& profile);

// Both validate a ViewsBlob. Every node describes the decoded pictures, the robot that took them too, so all work
// from the same pixels.
absl::StatusOr<std::vector<Cutout>> DecodeCutouts(const std::string& blob);
absl::StatusOr<Views> DecodeViews(const std::string& blob);

// For the node's own tables.
std::string PackFeatures(const Views& views);
Views UnpackFeatures(const std::string& packed);
// What stays in memory. Unpacking fills in the signatures and the codes.
std::string PackSummary(const Views& views);
void UnpackSummary(absl::string_view packed, KnownSighting& sighting);

}  // namespace koalition
