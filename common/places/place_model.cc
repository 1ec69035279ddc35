#include "common/places/place_model.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <opencv2/imgproc.hpp>
#include <string>
#include <utility>
#include <vector>

#include "common/base/status.h"
#include "common/base/text.h"
#include "common/places/methods.h"
#include "common/vision/image_io.h"

namespace koalition {

namespace {

struct Method {
  absl::Status (*train)(const std::vector<Example>&, TrainedModel&);
  std::unique_ptr<PlaceModel> (*load)(const ModelParts&);
};

absl::StatusOr<Method> FindMethod(const std::string& name, size_t places) {
  RETURN_IF_ERROR(Require(places >= 2 && places <= kMaxPlaces, "a model needs from 2 to ", kMaxPlaces, " places, and ",
                          Counted(places, "place"), places == 1 ? " has" : " have", " samples"));
  if (name == "phog") return Method{TrainPhog, LoadPhog};
  if (name == "behaviour") return Method{TrainBehaviour, LoadBehaviour};
  if (name == "objects") return Method{TrainObjects, LoadObjects};
  RETURN_IF_ERROR(Require(name == "default", "the method '", name, "' is not default, phog, behaviour or objects"));
  return Method{TrainFused, LoadFused};
}

}  // namespace

cv::Mat1f ModelParts::Get(const std::string& name, int rows, int columns) const {
  const auto found = matrices.find(name);
  const bool fits = found != matrices.end() && (rows < 0 || found->second.rows == rows) &&
                    (columns < 0 || found->second.cols == columns);
  return fits ? found->second : cv::Mat1f();
}

absl::StatusOr<TrainedModel> TrainPlaces(const std::string& method, const std::vector<std::string>& places,
                                         const std::vector<Example>& examples) {
  ASSIGN_OR_RETURN(const Method found, FindMethod(method, places.size()));
  TrainedModel trained{{method, places}, std::vector(examples.size(), -1)};
  RETURN_IF_ERROR(found.train(examples, trained));
  return trained;
}

absl::StatusOr<std::unique_ptr<PlaceModel>> LoadPlaceModel(const ModelParts& parts) {
  ASSIGN_OR_RETURN(const Method found, FindMethod(parts.method, parts.places.size()));
  std::unique_ptr<PlaceModel> model = found.load(parts);
  RETURN_IF_ERROR(Require(model != nullptr, "the model's parts do not fit together"));
  return model;
}

PlaceAnswer AnswerFrom(std::vector<float> log_odds) {
  PlaceAnswer answer{.best = static_cast<int>(std::ranges::max_element(log_odds) - log_odds.begin())};
  float total = 0;
  for (const float each : log_odds) total += std::exp(each - log_odds[answer.best]);
  answer.score = total >= 1 ? 1 / total : 0;  // Not for NaN.
  answer.sure = answer.score >= 0.6;
  answer.evidence = std::move(log_odds);
  return answer;
}

cv::Mat ShrinkDepth(const cv::Mat& depth) {
  cv::Mat small;
  if (!depth.empty()) cv::resize(depth, small, {160, 120}, 0, 0, cv::INTER_NEAREST);
  return small;
}

// Averaging removes a dark sensor's noise, and the second derivative the glow through a finger or a cloth.
bool IsBlank(const cv::Mat& picture) {
  if (picture.empty()) return true;
  cv::Mat small;
  cv::resize(picture, small, {40, 30}, 0, 0, cv::INTER_AREA);
  cv::Mat bends;
  cv::Laplacian(Grey(small), bends, CV_16S);
  return cv::countNonZero(cv::abs(bends(cv::Rect(1, 1, 38, 28))) > 12) < 8;
}

}  // namespace koalition
