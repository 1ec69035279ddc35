#pragma once

#include <string>

#include "common/landmarks/landmark.h"

namespace koalition {

// A landmark's view to and from a LandmarkBlob. Decoding validates it.
std::string EncodeLandmark(const LandmarkView& view);
absl::StatusOr<LandmarkView> DecodeLandmark(const std::string& blob);

}  // namespace koalition
