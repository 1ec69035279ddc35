// The default method: a classifier for each cue, whose scores add up with calibrated factors.

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/base/status.h"
#include "common/places/methods.h"
#include "common/places/object_graph.h"
#include "common/places/place_cues.h"
#include "common/places/ridge.h"
#include "common/vision/float_vectors.h"
#include "common/vision/image_io.h"

namespace koalition {

namespace {

enum Cue { kAppearance, kDepth, kObjects, kBehaviour, kCues };
constexpr std::array<const char*, kCues> kCueNames = {"appearance", "depth", "objects", "behaviour"};

// Appearance and depth are linear. The other two have few values, and get a Gaussian kernel.
bool IsLinear(int cue) { return cue == kAppearance || cue == kDepth; }

cv::Mat1f Describe(int cue, const Sample& sample, const std::optional<FisherEncoder>& encoder,
                   const std::vector<std::string>& objects) {
  if (cue == kAppearance) return encoder ? AppearanceCue(sample, *encoder) : cv::Mat1f();
  return cue == kDepth ? DepthCue(sample) : cue == kObjects ? ObjectsCue(sample, objects) : BehaviourCue(sample);
}

cv::Mat1f SquaredDistances(const cv::Mat1f& a, const cv::Mat1f& b) {
  cv::Mat1f distances(a.rows, b.rows);
  for (int i = 0; i < a.rows; ++i) {
    for (int j = 0; j < b.rows; ++j) distances(i, j) = cv::normL2Sqr<float, float>(a[i], b[j], a.cols);
  }
  return distances;
}

cv::Mat1f Gaussian(const cv::Mat1f& distances, float width) {
  cv::Mat1f kernel;
  cv::exp(distances / -width, kernel);
  return kernel;
}

class FusedModel : public PlaceModel {
 public:
  explicit FusedModel(const ModelParts& parts)
      : places_(static_cast<int>(parts.places.size())), objects_(parts.objects) {
    const cv::Mat1f projection =
        parts.Get("projection", FisherEncoder::kProjectionSize.height, FisherEncoder::kProjectionSize.width);
    const cv::Mat1f mixture =
        parts.Get("mixture", FisherEncoder::kMixtureSize.height, FisherEncoder::kMixtureSize.width);
    if (!projection.empty() && !mixture.empty()) encoder_.emplace(projection, mixture);
    const std::array<int, kCues> sizes = {kAppearanceSize, kDepthSize, static_cast<int>(objects_.size()),
                                          kBehaviourBins + kLineBins};
    for (int cue = 0; cue < kCues; ++cue) {
      bases_[cue] = parts.Get(absl::StrCat(kCueNames[cue], " basis"), -1, sizes[cue]);
      weights_[cue] = parts.Get(kCueNames[cue], places_, IsLinear(cue) ? sizes[cue] : bases_[cue].rows);
    }
    factors_ = parts.Get("factors", 1 << kCues, kCues);
    settings_ = parts.Get("settings", 1, kCues);
  }

  bool IsWhole() const { return !factors_.empty() && !settings_.empty(); }

  PlaceAnswer Classify(const Sample& sample) const override {
    std::vector<float> history;
    return Follow(sample, history);
  }

  // A hidden Markov model, forwards only. A frame that is sure of another place outweighs any history at once.
  PlaceAnswer Follow(const Sample& sample, std::vector<float>& history) const override {
    constexpr float kMoveChance = 0.1F;
    std::optional<float> familiarity;
    std::vector<float> log_odds = Weigh(sample, familiarity);
    if (log_odds.empty()) return history.clear(), PlaceAnswer();
    if (history.size() == places_ + 1) {
      for (int c = 0; c < places_; ++c)
        log_odds[c] += std::log((1 - kMoveChance) * std::clamp(history[c], 0.0F, 1.0F) +
                                kMoveChance / static_cast<float>(places_));
      if (familiarity) familiarity = (*familiarity + history.back()) / 2;
    }
    PlaceAnswer answer = AnswerFrom(log_odds);
    answer.sure &= !familiarity || *familiarity >= settings_(kAppearance);
    history.clear();
    for (const float each : log_odds) history.push_back(answer.score * std::exp(each - log_odds[answer.best]));
    history.push_back(familiarity.value_or(settings_(kAppearance)));
    return answer;
  }

 private:
  // Empty for a sample that has no cue, or a blank picture. `familiarity` is the best score by appearance.
  std::vector<float> Weigh(const Sample& sample, std::optional<float>& familiarity) const {
    std::array<std::vector<float>, kCues> scores;
    int present = 0;
    for (int cue = 0; cue < kCues; ++cue) {
      cv::Mat1f row = weights_[cue].empty() ? cv::Mat1f() : Describe(cue, sample, encoder_, objects_);
      if (row.empty() && cue == kAppearance && !sample.picture.empty() && IsBlank(sample.picture)) return {};
      if (row.empty()) continue;
      if (!IsLinear(cue)) row = Gaussian(SquaredDistances(row, bases_[cue]), settings_(cue));
      for (int c = 0; c < places_; ++c) scores[cue].push_back(Dot(Row(row), Row(weights_[cue], c)));
      present |= 1 << cue;
    }
    if (!scores[kAppearance].empty()) familiarity = std::ranges::max(scores[kAppearance]);
    std::vector<float> log_odds(present == 0 ? 0 : places_);
    for (int cue = 0; cue < kCues; ++cue) {
      for (size_t c = 0; c < scores[cue].size(); ++c) log_odds[c] += factors_(present, cue) * scores[cue][c];
    }
    return log_odds;
  }

  const int places_;
  const std::vector<std::string> objects_;
  std::optional<FisherEncoder> encoder_;
  std::array<cv::Mat1f, kCues> bases_;
  std::array<cv::Mat1f, kCues> weights_;
  cv::Mat1f factors_;   // A row for each set of cues.
  cv::Mat1f settings_;  // The least familiarity of a known place, and the Gaussian kernels' widths.
};

std::optional<FisherEncoder> FitEncoder(const std::vector<Example>& examples) {
  std::vector<cv::Mat> greys;
  for (size_t i = 0; i < examples.size(); i += examples.size() / 120 + 1) {
    if (const Sample sample = examples[i].load(); !IsBlank(sample.picture)) greys.push_back(Grey(sample.picture));
  }
  return greys.empty() ? std::nullopt : std::optional(FisherEncoder::Fit(greys));
}

class Trainer {
 public:
  Trainer(const std::vector<Example>& examples, TrainedModel& trained)
      : examples_(examples),
        trained_(trained),
        parts_(trained.parts),
        places_(static_cast<int>(parts_.places.size())) {}

  absl::Status Run() {
    const std::optional<FisherEncoder> encoder = FitEncoder(examples_);
    LearnShares(examples_, parts_);
    std::vector<absl::Status> gaps;
    for (int cue = 0; cue < kCues; ++cue) {
      const Features features =
          Features::Of(examples_, [&](const Sample& sample) { return Describe(cue, sample, encoder, parts_.objects); });
      // A cue that some place was taught without would count against that place.
      const absl::Status covers = features.CheckCovers(
          examples_, parts_.places, cue == kAppearance ? "picture that shows anything" : kCueNames[cue]);
      if (!covers.ok() && !features.examples.empty()) gaps.push_back(covers);
      if (covers.ok()) TrainCue(cue, features);
    }
    if (std::ranges::all_of(cues_of_, [](int cues) { return cues == 0; }))
      return gaps.empty() ? Require(false, "no sample has an object, or a picture that shows anything") : gaps[0];
    if (parts_.matrices.contains(kCueNames[kAppearance])) {
      parts_.matrices["projection"] = encoder->projection();
      parts_.matrices["mixture"] = encoder->mixture();
    }
    for (int cues = 1; cues < 1 << kCues; ++cues) CalibrateSet(cues);
    parts_.matrices["factors"] = factors_;
    parts_.matrices["settings"] = settings_;
    return absl::OkStatus();
  }

 private:
  // How long a place was taught says nothing of how likely it is. How many rooms of each kind a table has does.
  std::vector<float> Weights(const std::vector<int>& labels) const {
    std::vector<float> weights(labels.size(), 1);
    if (!parts_.matrices.contains(kCueNames[kAppearance])) return weights;
    std::vector<int> counts(places_);
    for (const int label : labels) ++counts[label];
    for (size_t i = 0; i < labels.size(); ++i)
      weights[i] = static_cast<float>(labels.size()) / static_cast<float>(places_ * counts[labels[i]]);
    return weights;
  }

  void TrainCue(int cue, const Features& features) {
    std::vector<int> labels;
    std::vector<int> clips;
    for (const int i : features.examples) labels.push_back(examples_[i].place), clips.push_back(examples_[i].clip);
    cv::Mat1f& weights = parts_.matrices[kCueNames[cue]];
    cv::Mat1f kernel =
        IsLinear(cue) ? Multiply(features.rows, features.rows.t()) : SquaredDistances(features.rows, features.rows);
    if (!IsLinear(cue)) kernel = Gaussian(kernel, settings_(cue) = static_cast<float>(cv::mean(kernel)[0] / 2 + 1e-3));
    const Ridge ridge = FitRidge(kernel, labels, places_, clips, Weights(labels), cue == kObjects ? 1.0F : 0.3F);
    weights =
        IsLinear(cue) ? Multiply(ridge.coefficients.t(), features.rows).clone() : cv::Mat1f(ridge.coefficients.t());
    if (!IsLinear(cue)) parts_.matrices[absl::StrCat(kCueNames[cue], " basis")] = features.rows;

    held_out_[cue].create(static_cast<int>(examples_.size()), places_);
    std::vector<float> familiarities;
    for (int row = 0; row < ridge.held_out.rows; ++row) {
      ridge.held_out.row(row).copyTo(held_out_[cue].row(features.examples[row]));
      cues_of_[features.examples[row]] |= 1 << cue;
      familiarities.push_back(std::ranges::max(Row(ridge.held_out, row)));
    }
    if (cue != kAppearance) return;
    // Parts of one lesson are more alike than two rooms of a kind will be, so they may not set the bar too high.
    constexpr float kMostFamiliarity = 0.55F;
    std::ranges::sort(familiarities);
    settings_(cue) = std::min(kMostFamiliarity, familiarities[familiarities.size() / 25]);
  }

  // Cues that no example has together keep the factors that they have alone.
  void CalibrateSet(int cues) {
    std::vector<int> members;
    for (int cue = 0; cue < kCues; ++cue) {
      if ((cues >> cue & 1) != 0) members.push_back(cue), factors_(cues, cue) = factors_(1 << cue, cue);
    }
    std::vector<int> rows;
    std::vector<int> labels;
    std::vector<cv::Mat1f> scores(members.size());
    for (int i = 0; i < examples_.size(); ++i) {
      if ((cues_of_[i] & cues) != cues) continue;
      rows.push_back(i);
      labels.push_back(examples_[i].place);
      for (size_t m = 0; m < members.size(); ++m) scores[m].push_back(held_out_[members[m]].row(i));
    }
    if (rows.empty()) return;
    const std::vector<float> factors = Calibrate(scores, labels, Weights(labels));
    cv::Mat1f log_odds(scores[0].size(), 0.0F);
    for (size_t m = 0; m < members.size(); ++m)
      log_odds += scores[m] * (factors_(cues, members[m]) = std::max(1e-3F, factors[m]));
    for (int row = 0; row < log_odds.rows; ++row) {
      if (cues_of_[rows[row]] == cues) trained_.held_out[rows[row]] = AnswerFrom(log_odds.row(row)).best;
    }
  }

  const std::vector<Example>& examples_;
  TrainedModel& trained_;
  ModelParts& parts_;
  const int places_;
  std::vector<int> cues_of_ = std::vector<int>(examples_.size());
  std::array<cv::Mat1f, kCues> held_out_;
  cv::Mat1f factors_ = cv::Mat1f::zeros(1 << kCues, kCues);
  cv::Mat1f settings_ = cv::Mat1f::zeros(1, kCues);
};

}  // namespace

absl::Status TrainFused(const std::vector<Example>& examples, TrainedModel& trained) {
  return Trainer(examples, trained).Run();
}

std::unique_ptr<PlaceModel> LoadFused(const ModelParts& parts) {
  auto model = std::make_unique<FusedModel>(parts);
  return model->IsWhole() ? std::move(model) : nullptr;
}

}  // namespace koalition
