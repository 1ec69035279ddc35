#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "common/landmarks/finder.h"
#include "common/places/place_model.h"

namespace koalition {

class Node;

struct LoadedPlaces {
  std::string record;
  uint32_t version = 0;
  ModelParts parts;
  std::unique_ptr<const PlaceModel> model;
};

struct LoadedLandmarks {
  std::string record;
  uint32_t version = 0;
  LandmarkFinder finder;
};

// The models that a node uses: of each kind, the latest that is published and that it has whole. Thread-safe.
class ModelShelf {
 public:
  explicit ModelShelf(Node& node) : node_(node) {}

  // Loads what has come since the last call, if anything. Meanwhile the getters give the earlier models, at once.
  void Refresh();

  // Null if there is none.
  std::shared_ptr<const LoadedPlaces> places() const;
  std::shared_ptr<const LoadedLandmarks> landmarks() const;

 private:
  Node& node_;
  std::mutex loading_mutex_;
  uint64_t loaded_version_ = 0;

  mutable std::mutex mutex_;
  std::shared_ptr<const LoadedPlaces> places_;
  std::shared_ptr<const LoadedLandmarks> landmarks_;
};

}  // namespace koalition
