#include "common/api/model_calls.h"

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/api/listing.h"
#include "common/places/object_graph.h"
#include "common/vision/image_io.h"

namespace koalition {

namespace {

absl::StatusOr<std::shared_ptr<const LoadedPlaces>> Places(Node& node) {
  node.models().Refresh();
  if (auto places = node.models().places()) return places;
  return absl::FailedPreconditionError(
      "there is no place model yet; see `koalition places train` and `koalition models list`");
}

absl::StatusOr<v1::ListLessonsResponse> Lessons(Node& node, v1::ModelKind kind) {
  return node.Read([&](Transaction& transaction) { return DescribeLessons(node, LessonParts(transaction, kind)); });
}

bool HasLesson(const Listing& listing, const v1::Lesson& lesson) {
  return listing.HasName(lesson.name()) && listing.HasRobot(lesson.teacher()) && listing.HasTime(lesson.time());
}

absl::StatusOr<std::map<std::string, v1::Place>> TaughtPlaces(Node& node, const Listing& listing) {
  ASSIGN_OR_RETURN(const v1::ListLessonsResponse all, Lessons(node, v1::PLACES));
  v1::GetModelRequest in_use;
  in_use.set_kind(v1::PLACES);
  const v1::Model model = GetModel(node, in_use).value_or(v1::Model());
  std::map<std::string, v1::Place> places;
  for (const v1::Lesson& lesson : all.lessons()) {
    if (HasLesson(listing, lesson)) places[lesson.name()].set_name(lesson.name());
  }
  for (const v1::Lesson& lesson : all.lessons()) {
    if (!places.contains(lesson.name())) continue;
    v1::Place& place = places[lesson.name()];
    place.set_lessons(place.lessons() + 1);
    place.set_samples(place.samples() + lesson.samples());
    place.set_in_model(std::ranges::count(model.names(), lesson.name()) > 0);
  }
  return places;
}

}  // namespace

absl::Status CheckKind(v1::ModelKind kind) {
  return Require(kind == v1::PLACES || kind == v1::LANDMARKS, "the kind must be PLACES or LANDMARKS");
}

absl::StatusOr<v1::ClassifyPlaceResponse> ClassifyPlace(Node& node, const v1::ClassifyPlaceRequest& request) {
  ASSIGN_OR_RETURN(const auto places, Places(node));
  ASSIGN_OR_RETURN(const Sample sample, FromProto(request.sample()));
  // A history starts with its model's version, because another's places may differ.
  const auto version = static_cast<float>(places->version);
  std::vector<float> history;
  if (!request.history().empty() && request.history(0) == version)
    history.assign(request.history().begin() + 1, request.history().end());
  RETURN_IF_ERROR(Require(history.empty() || cv::checkRange(history), "the history is not from an earlier response"));
  const PlaceAnswer answer = places->model->Follow(sample, history);
  v1::ClassifyPlaceResponse response;
  if (answer.best >= 0) response.set_best(places->parts.places[answer.best]);
  if (answer.sure) response.set_place(response.best());
  response.set_score(std::round(answer.score * 1e4F) / 1e4F);
  response.set_lookups(answer.lookups);
  response.set_model(places->version);
  response.add_history(version);
  response.mutable_history()->Add(history.begin(), history.end());
  return response;
}

absl::StatusOr<v1::DrawPlaceGraphResponse> DrawPlaceGraph(Node& node, const v1::DrawPlaceGraphRequest& /*request*/) {
  ASSIGN_OR_RETURN(const auto places, Places(node));
  const ModelParts& parts = places->parts;
  const cv::Mat1f shares =
      parts.Get("shares", static_cast<int>(parts.objects.size()), static_cast<int>(parts.places.size()));
  if (shares.empty())
    return absl::FailedPreconditionError(
        "the place model uses no objects; teach from a table, or name some concepts and teach on a robot");
  v1::DrawPlaceGraphResponse response;
  response.set_picture(EncodePng(ObjectGraph(shares).Draw(parts.objects, parts.places)));
  return response;
}

v1::Lesson DescribeLesson(const v1::LessonBody& body, int64_t wall_millis) {
  v1::Lesson lesson;
  lesson.set_id(body.lesson());
  lesson.set_name(body.name());
  lesson.set_teacher(body.teacher());
  lesson.set_time(TimeText(wall_millis));
  lesson.set_samples(body.samples());
  return lesson;
}

v1::ListLessonsResponse DescribeLessons(const Node& node, const std::vector<LessonPart>& parts) {
  v1::ListLessonsResponse response;
  v1::Lesson* lesson = nullptr;
  for (const LessonPart& part : parts) {
    if (lesson == nullptr || lesson->id() != part.body.lesson() || lesson->name() != part.body.name())
      *(lesson = response.add_lessons()) = DescribeLesson(part.body, part.wall_millis);
    else
      lesson->set_samples(lesson->samples() + part.body.samples());
    if (!part.here && node.author().role == v1::COORDINATOR)
      lesson->set_missing(lesson->missing() + part.body.samples());
  }
  return response;
}

absl::StatusOr<v1::ListLessonsResponse> ListLessons(Node& node, const v1::ListLessonsRequest& request) {
  RETURN_IF_ERROR(CheckKind(request.kind()));
  ASSIGN_OR_RETURN(const Listing listing, Listing::Of(request));
  ASSIGN_OR_RETURN(v1::ListLessonsResponse response, Lessons(node, request.kind()));
  Listing::KeepIf(*response.mutable_lessons(), [&](const v1::Lesson& lesson) { return HasLesson(listing, lesson); });
  response.set_next_page_token(listing.KeepPage(
      *response.mutable_lessons(), [](const v1::Lesson& lesson) { return lesson.name() + '\0' + lesson.id(); }));
  return response;
}

absl::StatusOr<v1::ListPlacesResponse> ListPlaces(Node& node, const v1::ListPlacesRequest& request) {
  ASSIGN_OR_RETURN(const Listing listing, Listing::Of(request));
  ASSIGN_OR_RETURN(const auto places, TaughtPlaces(node, listing));
  v1::ListPlacesResponse response;
  for (const auto& [name, place] : places) *response.add_places() = place;
  response.set_next_page_token(listing.KeepPage(*response.mutable_places(), std::mem_fn(&v1::Place::name)));
  return response;
}

absl::StatusOr<v1::Place> GetPlace(Node& node, const v1::GetPlaceRequest& request) {
  ASSIGN_OR_RETURN(const auto places, TaughtPlaces(node, Listing()));
  if (places.contains(request.name())) return places.at(request.name());
  return absl::NotFoundError(absl::StrCat("no place is called '", request.name(), "'"));
}

std::optional<double> MeanAccuracy(const std::vector<v1::ModelBody::Check>& checks) {
  std::map<uint32_t, cv::Vec2d> places;
  for (const v1::ModelBody::Check& check : checks) places[check.place()] += cv::Vec2d(check.right(), check.samples());
  double sum = 0;
  for (const auto& [place, counts] : places) sum += counts[0] / std::max(1.0, counts[1]);
  return places.empty() ? std::nullopt
                        : std::optional(std::round(1000 * sum / static_cast<double>(places.size())) / 10);
}

v1::Model DescribeModel(const StoredModel& model, bool in_use) {
  const v1::ModelBody& body = model.body;
  v1::Model described;
  described.set_kind(body.kind());
  described.set_version(body.version());
  described.set_method(body.method());
  described.set_time(TimeText(model.wall_millis));
  const std::set<std::string> names(body.names().begin(), body.names().end());
  described.mutable_names()->Assign(names.begin(), names.end());
  for (const v1::BlobName& blob : model.blobs) described.set_bytes(described.bytes() + blob.size());
  if (const auto accuracy = MeanAccuracy({body.checks().begin(), body.checks().end()}))
    described.set_accuracy(*accuracy);
  described.set_in_use(in_use);
  described.set_withheld(body.withheld());
  described.set_restores(body.restores());
  return described;
}

absl::StatusOr<v1::ListModelsResponse> ListModels(Node& node, const v1::ListModelsRequest& request) {
  ASSIGN_OR_RETURN(const Listing listing, Listing::Of(request));
  return node.Read([&](Transaction& transaction) {
    v1::ListModelsResponse response;
    for (const v1::ModelKind kind : {v1::PLACES, v1::LANDMARKS}) {
      if (request.kind() != v1::MODEL_KIND_UNSPECIFIED && request.kind() != kind) continue;
      const std::vector<StoredModel> models = StoredModels(transaction, kind);
      for (const StoredModel& model : models) {
        if (listing.HasTime(model.wall_millis)) *response.add_models() = DescribeModel(model, &model == InUse(models));
      }
    }
    response.set_next_page_token(listing.KeepPage(*response.mutable_models(), [](const v1::Model& model) {
      return EncodeNumber(model.kind()) + EncodeNumber(~model.version());
    }));
    return response;
  });
}

absl::StatusOr<v1::Model> GetModel(Node& node, const v1::GetModelRequest& request) {
  RETURN_IF_ERROR(CheckKind(request.kind()));
  ASSIGN_OR_RETURN(const v1::ListModelsResponse all, ListModels(node, {}));
  for (const v1::Model& model : all.models()) {
    if (model.kind() == request.kind() &&
        (request.version() == 0 ? model.in_use() : model.version() == request.version()))
      return model;
  }
  return absl::NotFoundError("no such version is kept; see `koalition models list`");
}

}  // namespace koalition
