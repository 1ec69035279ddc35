#pragma once

#include "common/concepts/classifier.h"

namespace koalition {

// The default method. A concept is the set of its views, never an average, so the order of sightings does not matter.
// Signatures pick a few concepts, and only those are compared in full.
std::unique_ptr<Classifier> MakeViewClassifier(const Profile& profile);

}  // namespace koalition
