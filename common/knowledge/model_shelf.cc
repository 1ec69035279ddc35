#include "common/knowledge/model_shelf.h"

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/base/log.h"
#include "common/knowledge/landmark_codec.h"
#include "common/knowledge/models.h"

namespace koalition {

namespace {

absl::StatusOr<std::shared_ptr<const LoadedPlaces>> LoadPlaces(const StoredModel& stored,
                                                               const std::vector<std::string>& blobs) {
  auto loaded = std::make_shared<LoadedPlaces>(stored.id, stored.body.version());
  ASSIGN_OR_RETURN(loaded->parts, DecodeParts(stored.body, blobs));
  ASSIGN_OR_RETURN(loaded->model, LoadPlaceModel(loaded->parts));
  return loaded;
}

absl::StatusOr<std::shared_ptr<const LoadedLandmarks>> LoadLandmarks(const StoredModel& stored,
                                                                     const std::vector<std::string>& blobs) {
  std::vector<LandmarkView> views;
  for (const std::string& blob : blobs) {
    ASSIGN_OR_RETURN(views.emplace_back(), DecodeLandmark(blob));
  }
  for (LandmarkView& view : views) {
    for (const LandmarkView& other : views)
      view.width_meters = view.width_meters == 0 && other.name == view.name ? other.width_meters : view.width_meters;
  }
  return std::shared_ptr<const LoadedLandmarks>(
      new LoadedLandmarks{stored.id, stored.body.version(), LandmarkFinder(std::move(views))});
}

// Keeps `held` if that is still the one, or if the store fails.
template <typename Loaded, typename Load>
std::shared_ptr<const Loaded> Latest(Node& node, v1::ModelKind kind, std::shared_ptr<const Loaded> held, Load load) {
  const auto models = node.Read([&](Transaction& transaction) { return StoredModels(transaction, kind); });
  if (!models.ok()) return held;
  for (const StoredModel& stored : *models) {
    if (!stored.body.withheld().empty() || stored.body.feature_version() != kModelFeatureVersion) continue;
    if (stored.body.names().empty()) return nullptr;
    if (held && held->record == stored.id) return held;
    const auto blobs =
        node.Read([&](Transaction& transaction) { return BlobsOf(transaction, stored); }).value_or(std::nullopt);
    if (!blobs) continue;
    const absl::StatusOr<std::shared_ptr<const Loaded>> loaded = load(stored, *blobs);
    if (loaded.ok()) return *loaded;
    Log(LogLevel::kWarning, absl::StrCat("cannot use model ", stored.body.version(), ": ", loaded.status().message()));
  }
  return models->empty() ? nullptr : held;  // Its record may be retired before the next one's blobs have come.
}

}  // namespace

void ModelShelf::Refresh() {
  const std::lock_guard loading(loading_mutex_);
  const uint64_t version = node_.teaching_version();
  if (std::exchange(loaded_version_, version) == version) return;
  const auto places = Latest(node_, v1::PLACES, this->places(), LoadPlaces);
  const auto landmarks = Latest(node_, v1::LANDMARKS, this->landmarks(), LoadLandmarks);
  const std::lock_guard lock(mutex_);
  places_ = places;
  landmarks_ = landmarks;
}

std::shared_ptr<const LoadedLandmarks> ModelShelf::landmarks() const {
  const std::lock_guard lock(mutex_);
  return landmarks_;
}

std::shared_ptr<const LoadedPlaces> ModelShelf::places() const {
  const std::lock_guard lock(mutex_);
  return places_;
}

}  // namespace koalition
