#pragma once

#include <optional>
#include <vector>

#include "common/knowledge/lessons.h"
#include "common/knowledge/models.h"
#include "koalition/v1/api.pb.h"

namespace koalition {

// The calls of api.proto that read lessons and models, or use one.
absl::StatusOr<v1::ClassifyPlaceResponse> ClassifyPlace(Node& node, const v1::ClassifyPlaceRequest& request);
absl::StatusOr<v1::DrawPlaceGraphResponse> DrawPlaceGraph(Node& node, const v1::DrawPlaceGraphRequest& request);
absl::StatusOr<v1::ListLessonsResponse> ListLessons(Node& node, const v1::ListLessonsRequest& request);
absl::StatusOr<v1::ListPlacesResponse> ListPlaces(Node& node, const v1::ListPlacesRequest& request);
absl::StatusOr<v1::Place> GetPlace(Node& node, const v1::GetPlaceRequest& request);
absl::StatusOr<v1::Model> GetModel(Node& node, const v1::GetModelRequest& request);
absl::StatusOr<v1::ListModelsResponse> ListModels(Node& node, const v1::ListModelsRequest& request);

// `parts` are in LessonParts' order.
v1::ListLessonsResponse DescribeLessons(const Node& node, const std::vector<LessonPart>& parts);
v1::Lesson DescribeLesson(const v1::LessonBody& body, int64_t wall_millis);
v1::Model DescribeModel(const StoredModel& model, bool in_use);

// The mean over places of the percentage that is right. Nothing if there are no checks.
std::optional<double> MeanAccuracy(const std::vector<v1::ModelBody::Check>& checks);

absl::Status CheckKind(v1::ModelKind kind);

}  // namespace koalition
