#pragma once

#include "concept_server/publisher.h"

namespace koalition {

// The calls of api.proto that add and delete lessons.
absl::StatusOr<v1::Lesson> TeachPlace(Node& node, const v1::TeachPlaceRequest& request);
absl::StatusOr<v1::ListLessonsResponse> DeleteLessons(Node& node, Publisher& publisher,
                                                      const v1::DeleteLessonsRequest& request);

}  // namespace koalition
