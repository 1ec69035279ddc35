#include "common/places/methods.h"

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "common/base/status.h"
#include "common/base/worker.h"

namespace koalition {

Features Features::Of(const std::vector<Example>& examples, const std::function<cv::Mat1f(const Sample&)>& describe) {
  std::vector<cv::Mat1f> rows(examples.size());
  ParallelFor(examples.size(), [&](size_t i) { rows[i] = describe(examples[i].load()); });
  Features features;
  for (int i = 0; i < rows.size(); ++i) {
    if (!rows[i].empty()) features.examples.push_back(i);
  }
  std::erase_if(rows, [](const cv::Mat1f& row) { return row.empty(); });
  if (!rows.empty()) cv::vconcat(rows, features.rows);
  return features;
}

absl::Status Features::CheckCovers(const std::vector<Example>& all, const std::vector<std::string>& places,
                                   const char* what) const {
  for (int place = 0; place < places.size(); ++place) {
    RETURN_IF_ERROR(Require(std::ranges::any_of(examples, [&](int i) { return all[i].place == place; }), "the place '",
                            places[place], "' has no ", what));
  }
  return absl::OkStatus();
}

void CrossValidate(const std::vector<Example>& examples, const Features& features, const Fit& fit,
                   TrainedModel& trained) {
  constexpr int kFolds = 3;
  ParallelFor(kFolds, [&](size_t fold) {
    std::vector<int> sides[2];
    for (int row = 0; row < features.rows.rows; ++row)
      sides[examples[features.examples[row]].clip % kFolds == fold ? 1 : 0].push_back(row);
    if (sides[0].empty()) return;
    const auto best = fit(sides[0]);
    for (const int row : sides[1]) trained.held_out[features.examples[row]] = best(features.rows.row(row));
  });
}

}  // namespace koalition
