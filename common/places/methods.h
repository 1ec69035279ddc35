#pragma once

#include <functional>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include "common/places/place_model.h"

namespace koalition {

// The methods behind TrainPlaces and LoadPlaceModel. Each trainer gets `trained` with its method and places set, and
// each loader returns null for parts that do not fit.

absl::Status TrainFused(const std::vector<Example>& examples, TrainedModel& trained);
std::unique_ptr<PlaceModel> LoadFused(const ModelParts& parts);

absl::Status TrainPhog(const std::vector<Example>& examples, TrainedModel& trained);
std::unique_ptr<PlaceModel> LoadPhog(const ModelParts& parts);

absl::Status TrainBehaviour(const std::vector<Example>& examples, TrainedModel& trained);
std::unique_ptr<PlaceModel> LoadBehaviour(const ModelParts& parts);

absl::Status TrainObjects(const std::vector<Example>& examples, TrainedModel& trained);
std::unique_ptr<PlaceModel> LoadObjects(const ModelParts& parts);

// The examples that have one kind of feature, with a row of it for each.
struct Features {
  std::vector<int> examples;
  cv::Mat1f rows;

  // Runs on every core. `describe` gives one row, or nothing.
  static Features Of(const std::vector<Example>& examples, const std::function<cv::Mat1f(const Sample&)>& describe);

  std::vector<int> AllRows() const {
    std::vector<int> all(examples.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }

  // Fails, naming the first place that has no `what`.
  absl::Status CheckCovers(const std::vector<Example>& all, const std::vector<std::string>& places,
                           const char* what) const;
};

// Sets `trained.held_out` by three folds of clips. `fit` trains on some of the rows, and returns the best place for
// any.
using Fit = std::function<std::function<int(const cv::Mat1f& row)>(const std::vector<int>& rows)>;
void CrossValidate(const std::vector<Example>& examples, const Features& features, const Fit& fit,
                   TrainedModel& trained);

}  // namespace koalition
