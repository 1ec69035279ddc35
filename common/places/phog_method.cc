// SIMD-IDIAP's method at ImageCLEF 2012: PHOG and a pyramid of NARF features, an online SVM, rejection, and a rule for
// sequences.

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <opencv2/imgproc.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/base/status.h"
#include "common/places/methods.h"
#include "common/places/narf.h"
#include "common/places/online_svm.h"
#include "common/vision/float_vectors.h"
#include "common/vision/image_io.h"

namespace koalition {

namespace {

constexpr int kDirections = 30;
constexpr int kCells = 21;  // 1, 2x2 and 4x4.
constexpr int kPhogSize = kCells * kDirections;
constexpr int kNarfSize = 5 * 36 + kCells;

// The cell of each level that holds a point from 0 to 1, counted column by column.
std::array<int, 3> CellsOf(cv::Point2f at) {
  const auto cell = [&](int side) {
    const auto index = [&](float share) { return std::clamp(cvFloor(share * static_cast<float>(side)), 0, side - 1); };
    return index(at.x) * side + index(at.y);
  };
  return {0, 1 + cell(2), 5 + cell(4)};
}

cv::Mat1f Phog(const cv::Mat& picture) {
  const cv::Mat grey = Grey(picture);
  cv::Mat1b edges;
  cv::Mat1s dx;
  cv::Mat1s dy;
  cv::spatialGradient(grey, dx, dy);
  cv::Canny(dx, dy, edges, 30, 75, true);
  cv::Mat1f pyramid(1, kPhogSize, 0.0F);
  std::vector<cv::Point> points;
  cv::findNonZero(edges, points);
  for (const cv::Point point : points) {
    const cv::Point2f gradient(dx(point), dy(point));
    const int bin = cvFloor(cv::fastAtan2(gradient.y, gradient.x) * kDirections / 360) % kDirections;
    for (const int cell : CellsOf(cv::Point2d(1.0 * point.x / grey.cols, 1.0 * point.y / grey.rows)))
      pyramid(cell * kDirections + bin) += std::hypot(gradient.x, gradient.y);
  }
  cv::normalize(pyramid, pyramid, 1, 0, cv::NORM_L1);
  return pyramid;
}

// The sum of the descriptors in each cell of two levels, and the count of features in each cell of three.
cv::Mat1f NarfPyramid(const std::vector<NarfFeature>& features) {
  cv::Mat1f pyramid(1, kNarfSize, 0.0F);
  for (const NarfFeature& feature : features) {
    for (const int cell : CellsOf(feature.at)) {
      pyramid(5 * 36 + cell) += 6;
      for (int i = 0; i < 36 && cell < 5; ++i) pyramid(cell * 36 + i) += std::max(0.0F, feature.values[i] + 0.5F);
    }
  }
  cv::normalize(pyramid, pyramid, 0.25, 0, cv::NORM_L1);
  return pyramid;
}

cv::Mat1f Describe(const Sample& sample, bool with_depth) {
  const auto narf = with_depth && !sample.depth.empty() ? DetectNarf(sample.depth) : std::nullopt;
  if (IsBlank(sample.picture) || (with_depth && !narf)) return {};
  cv::Mat1f row = Phog(sample.picture);
  if (narf) cv::hconcat(row, NarfPyramid(*narf), row);
  return row;
}

struct Svm {
  // Margins are divided by the largest in training, because a frame's own largest would always give 1.
  static Svm Train(const std::vector<Example>& examples, const Features& features, std::vector<int> rows,
                   size_t places) {
    SeededRandom random(1);
    for (size_t i = 0; i < rows.size(); ++i) std::swap(rows[i], rows[random.Below(i + 1)]);
    double distances = 1e-6;
    for (size_t i = 1; i < rows.size(); ++i)
      distances -= std::log(ChiSquaredKernel(features.rows.row(rows[i - 1]), features.rows.row(rows[i]), 1)(0));
    const auto width = static_cast<float>(distances / static_cast<double>(rows.size()));
    OnlineSvm online(static_cast<int>(places), {.width = width});
    for (const int row : rows) online.Add(features.rows.row(row), examples[features.examples[row]].place);
    Svm svm{online.basis(), online.Solve(), cv::Mat1f(1, 1, width)};
    float largest = 1e-3F;
    for (const int row : rows) largest = std::max(largest, svm.Classify(features.rows.row(row)).score);
    svm.weights /= largest;
    return svm;
  }

  static Svm Load(const ModelParts& parts, const std::string& name, int size) {
    Svm svm{parts.Get(name + " basis", -1, size), {}, parts.Get(name + " width", 1, 1)};
    if (!svm.width.empty() && !svm.basis.empty())
      svm.weights = parts.Get(name, static_cast<int>(parts.places.size()), svm.basis.rows + 1);
    return svm;
  }

  PlaceAnswer Classify(const cv::Mat1f& row) const {
    constexpr float kMargin = 0.2F;
    if (row.empty()) return {};
    const cv::Mat1f kernel = ChiSquaredKernel(row, basis, width(0));
    std::vector<float> margins(weights.rows);
    for (int place = 0; place < weights.rows; ++place) margins[place] = Dot(Row(kernel), Row(weights, place));
    PlaceAnswer answer = AnswerFrom(margins);
    answer.score = margins[answer.best];
    answer.sure = answer.score >= kMargin &&
                  std::ranges::count_if(margins, [&](float margin) { return margin > answer.score - kMargin; }) == 1;
    for (float& evidence : answer.evidence) evidence *= 5;
    return answer;
  }

  cv::Mat1f basis;
  cv::Mat1f weights;
  cv::Mat1f width;
};

// There is an SVM without depth too, for the robots and the builds that have none.
class PhogModel : public PlaceModel {
 public:
  PhogModel(Svm plain, Svm with_depth) : plain_(std::move(plain)), with_depth_(std::move(with_depth)) {}

  PlaceAnswer Classify(const Sample& sample) const override {
    const cv::Mat1f row = with_depth_.weights.empty() ? cv::Mat1f() : Describe(sample, true);
    return row.empty() ? plain_.Classify(Describe(sample, false)) : with_depth_.Classify(row);
  }

  // A frame with no answer takes that of the last five, if they agree.
  PlaceAnswer Follow(const Sample& sample, std::vector<float>& history) const override {
    constexpr size_t kFrames = 5;
    PlaceAnswer answer = Classify(sample);
    for (int place = 0; place < answer.evidence.size() && !answer.sure; ++place) {
      if (std::ranges::count(history, place) == kFrames) answer.best = place, answer.sure = true;
    }
    history.insert(history.begin(), answer.sure ? static_cast<float>(answer.best) : -1);
    history.resize(kFrames, -1);
    return answer;
  }

 private:
  const Svm plain_;
  const Svm with_depth_;
};

}  // namespace

absl::Status TrainPhog(const std::vector<Example>& examples, TrainedModel& trained) {
  const std::vector<std::string>& places = trained.parts.places;
  for (const std::string name : {"phog", "narf"}) {
    const Features features =
        Features::Of(examples, [&](const Sample& sample) { return Describe(sample, name == "narf"); });
    if (const absl::Status gap = features.CheckCovers(examples, places, "picture that shows anything"); !gap.ok())
      return name == "narf" ? absl::OkStatus() : gap;
    CrossValidate(
        examples, features,
        [&](const std::vector<int>& rows) {
          return [svm = Svm::Train(examples, features, rows, places.size())](const cv::Mat1f& row) {
            return svm.Classify(row).best;
          };
        },
        trained);
    const Svm svm = Svm::Train(examples, features, features.AllRows(), places.size());
    trained.parts.matrices.insert({{name, svm.weights}, {name + " basis", svm.basis}, {name + " width", svm.width}});
  }
  return absl::OkStatus();
}

std::unique_ptr<PlaceModel> LoadPhog(const ModelParts& parts) {
  const Svm plain = Svm::Load(parts, "phog", kPhogSize);
  return plain.weights.empty() ? nullptr
                               : std::make_unique<PhogModel>(plain, Svm::Load(parts, "narf", kPhogSize + kNarfSize));
}

}  // namespace koalition
