#include "common/knowledge/models.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace koalition {

std::vector<StoredModel> StoredModels(const Transaction& transaction, v1::ModelKind kind) {
  std::map<std::string, StoredModel> ranked;
  for (const RecordId& id : transaction.tables.OfKind(v1::Record::MODEL)) {
    const std::optional<Entry> entry = transaction.journal.Get(id);
    const auto body = Parsed<v1::ModelBody>(entry ? entry->record.body() : "");
    if (!entry || body.kind() != kind) continue;
    ranked[entry->Rank()] = {
        id, body, {entry->record.blobs().begin(), entry->record.blobs().end()}, entry->record.wall_millis()};
  }
  std::vector<StoredModel> models;
  for (auto model = ranked.rbegin(); model != ranked.rend(); ++model) models.push_back(std::move(model->second));
  return models;
}

const StoredModel* InUse(const std::vector<StoredModel>& models) {
  const auto found =
      std::ranges::find_if(models, [](const StoredModel& model) { return model.body.withheld().empty(); });
  return found == models.end() ? nullptr : &*found;
}

std::optional<std::vector<std::string>> BlobsOf(const Transaction& transaction, const StoredModel& model) {
  const Blobs& held = transaction.journal.blobs();
  if (!std::ranges::all_of(model.blobs, [&](const v1::BlobName& blob) { return held.Has(blob.hash()); }))
    return std::nullopt;
  std::vector<std::string> blobs;
  for (const v1::BlobName& blob : model.blobs) blobs.push_back(held.Get(blob.hash()).value_or(""));
  return blobs;
}

std::vector<std::string> EncodeParts(const ModelParts& parts, v1::ModelBody& body) {
  constexpr size_t kHalvedFrom = 30'000;
  body.set_method(parts.method);
  body.mutable_names()->Assign(parts.places.begin(), parts.places.end());
  body.mutable_objects()->Assign(parts.objects.begin(), parts.objects.end());
  std::vector<std::string> blobs;
  for (const auto& [name, matrix] : parts.matrices) {
    cv::Mat values;
    matrix.convertTo(values, matrix.total() >= kHalvedFrom ? CV_16F : CV_32F);
    v1::MatrixBlob blob;
    blob.set_name(name);
    blob.set_rows(values.rows);
    blob.set_columns(values.cols);
    blob.set_values(values.data, values.total() * values.elemSize());
    blobs.push_back(blob.SerializeAsString());
  }
  return blobs;
}

absl::StatusOr<ModelParts> DecodeParts(const v1::ModelBody& body, const std::vector<std::string>& blobs) {
  ModelParts parts{
      body.method(), {body.names().begin(), body.names().end()}, {body.objects().begin(), body.objects().end()}};
  for (const std::string& bytes : blobs) {
    auto blob = Parsed<v1::MatrixBlob>(bytes);
    const uint64_t count = uint64_t{blob.rows()} * blob.columns();
    const size_t size = blob.values().size();
    RETURN_IF_ERROR(
        Require(count > 0 && count < size && (size == 2 * count || size == 4 * count), "a matrix has the wrong size"));
    cv::Mat1f& matrix = parts.matrices[blob.name()];
    cv::Mat(static_cast<int>(blob.rows()), static_cast<int>(blob.columns()), size == 2 * count ? CV_16F : CV_32F,
            blob.mutable_values()->data())
        .convertTo(matrix, CV_32F);
    RETURN_IF_ERROR(Require(cv::checkRange(matrix), "a matrix has a value that is no number"));
  }
  return parts;
}

}  // namespace koalition
