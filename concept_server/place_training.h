#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "common/knowledge/lessons.h"

namespace koalition {

// Trains by `body`'s method on the parts that are here, fills in the rest of what describes the model, and returns its
// blobs. An InvalidArgument error says why these lessons give no model. It gives up soon after `quitting` is set.
absl::StatusOr<std::vector<std::string>> TrainPlaceModel(Node& node, const std::vector<LessonPart>& parts,
                                                         const std::atomic<bool>& quitting, v1::ModelBody& body);

// Why a model is clearly worse than the one in use, on the lessons that both were checked on in the same way; or empty.
std::string WhyWorse(const v1::ModelBody& model, const v1::ModelBody& in_use);

}  // namespace koalition
