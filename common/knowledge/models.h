#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/knowledge/node.h"
#include "common/places/place_model.h"

namespace koalition {

// Raise this when a model of one release no longer works with the features of another. It is then trained again.
inline constexpr uint32_t kModelFeatureVersion = 1;

struct StoredModel {
  RecordId id;
  v1::ModelBody body;
  std::vector<v1::BlobName> blobs;
  int64_t wall_millis = 0;
};

// Newest first.
std::vector<StoredModel> StoredModels(const Transaction& transaction, v1::ModelKind kind);

// The first that is not withheld, or null.
const StoredModel* InUse(const std::vector<StoredModel>& models);

// Nothing unless this node has them all.
std::optional<std::vector<std::string>> BlobsOf(const Transaction& transaction, const StoredModel& model);

// Fills in the body's method, names and objects, and returns the blobs.
std::vector<std::string> EncodeParts(const ModelParts& parts, v1::ModelBody& body);
absl::StatusOr<ModelParts> DecodeParts(const v1::ModelBody& body, const std::vector<std::string>& blobs);

}  // namespace koalition
