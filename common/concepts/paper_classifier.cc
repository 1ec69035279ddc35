#include "common/concepts/paper_classifier.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "common/concepts/shape.h"

namespace koalition {
namespace {

// The paper leaves these to experiment. The last two are its AverageCoin.
constexpr double kRatio = 0.6;
constexpr double kMatchesPerSighting = 30;
constexpr double kMatchesPerFrame = 3;

struct Model {
  Silhouette silhouette{};
  Keypoints features;
};

// Averages each feature of `added` that coincides with one of `features` into it, and appends the rest.
void FuseFeatures(const Keypoints& added, Keypoints& features) {
  std::vector<bool> coincident(added.size());
  for (const auto [query, known] : RatioMatches(NearestSearch(added.descriptors), features, kRatio)) {
    coincident[query] = true;
    features.points[known] = (features.points[known] + added.points[query]) / 2;
    for (int i = 0; i < kRowBytes; ++i) {
      uint8_t& value = features.descriptors[known * kRowBytes + i];
      value = (value + added.descriptor(query)[i] + 1) / 2;
    }
  }
  for (size_t i = 0; i < added.size(); ++i) {
    if (!coincident[i]) features.Append(added.points[i], added.descriptor(i));
  }
}

Model SightingModel(const Views& views) {
  Model model;
  std::vector<const Silhouette*> silhouettes;
  for (const View& view : views) {
    silhouettes.push_back(&view.cues.silhouette);
    FuseFeatures(view.keypoints, model.features);
  }
  model.silhouette = AverageSilhouette(silhouettes);
  return model;
}

Model ConceptModel(const Concept& known, const Library& library) {
  Model fused;
  for (const auto& sighting : known.sightings) {
    const Model model = SightingModel(*library.load(sighting->id));
    const Silhouette* pair[] = {sighting == known.sightings[0] ? &model.silhouette : &fused.silhouette,
                                &model.silhouette};
    fused.silhouette = AverageSilhouette(pair);
    FuseFeatures(model.features, fused.features);
  }
  return fused;
}

double Bayes(double shape, double texture, double prior) {
  const double yes = shape * texture * prior;
  const double no = (1 - shape) * (1 - texture) * (1 - prior);
  return yes > 0 ? yes / (yes + no) : 0;
}

class PaperClassifier : public Classifier {
 public:
  explicit PaperClassifier(const Profile& profile) : profile_(profile) {}

  Judgement Judge(const Views& views, const Library& library, const std::set<std::string>& others) const override {
    return JudgeByScores(Compare(SightingModel(views), library, kMatchesPerSighting), others);
  }

  Recognition Recognize(const Cutout& cutout, const Library& library, CueChoice cues) const override {
    const View view = MakeView(cutout, cues == CueChoice::kShape ? 0 : profile_.max_keypoints);
    const std::vector<Comparison> comparisons =
        Compare({view.cues.silhouette, view.keypoints}, library, kMatchesPerFrame);
    // A saturated vS makes many scores exactly 1, and the paper does not say who wins. Shape breaks the tie.
    const auto rank = [&](const Comparison& comparison) {
      if (cues == CueChoice::kAll) return std::pair(comparison.score, comparison.shape);
      return std::pair(cues == CueChoice::kShape ? comparison.shape : comparison.texture, 0.0);
    };
    const auto best = std::ranges::max_element(comparisons, {}, rank);
    if (best == comparisons.end()) return {};
    const double score = rank(*best).first;
    return {score >= kPaperAcceptance ? library.concepts[best - comparisons.begin()] : nullptr, score};
  }

 private:
  // One comparison for each concept, in the library's order.
  std::vector<Comparison> Compare(const Model& query, const Library& library, double full_matches) const {
    const std::vector<std::shared_ptr<const Model>> models = Models(library);
    std::vector<const Silhouette*> silhouettes;
    silhouettes.reserve(models.size());
    for (const auto& model : models) silhouettes.push_back(&model->silhouette);
    const std::vector<double> distances = ShapeDistances(silhouettes, query.silhouette);
    const NearestSearch search(query.features.descriptors);
    const double prior = 1 / static_cast<double>(std::max<size_t>(1, models.size()));
    std::vector<Comparison> comparisons;
    for (size_t i = 0; i < models.size(); ++i) {
      const double shape = distances[i] > kMaxShapeDistance ? prior : 1 - distances[i] / kMaxShapeDistance;
      const auto matches = static_cast<double>(RatioMatches(search, models[i]->features, kRatio).size());
      const double texture = std::min(1.0, matches / full_matches);
      const Concept& known = *library.concepts[i];
      comparisons.push_back({known.id, known.sightings[0]->id, shape, texture, Bayes(shape, texture, prior)});
    }
    return comparisons;
  }

  std::vector<std::shared_ptr<const Model>> Models(const Library& library) const {
    const std::lock_guard lock(mutex_);
    decltype(models_) kept;
    std::vector<std::shared_ptr<const Model>> models;
    for (const auto& known : library.concepts) {
      std::shared_ptr<const Model>& model = models_[known];
      if (!model) model = std::make_shared<Model>(ConceptModel(*known, library));
      models.push_back(kept[known] = model);
    }
    models_ = std::move(kept);
    return models;
  }

  const Profile& profile_;
  mutable std::mutex mutex_;
  mutable std::map<std::shared_ptr<const Concept>, std::shared_ptr<const Model>> models_;
};

}  // namespace

Judgement JudgeByScores(std::vector<Comparison> comparisons, const std::set<std::string>& others) {
  std::erase_if(comparisons, [&](const Comparison& comparison) { return others.contains(comparison.concept_id); });
  std::ranges::stable_sort(comparisons, std::greater(), [](const Comparison& c) { return c.shape + c.texture; });
  bool fused = false;
  for (Comparison& comparison : comparisons) {
    comparison.kind = KindFromScores(comparison.shape, comparison.texture);
    if (comparison.kind == VerdictKind::kCoincident && std::exchange(fused, true)) {
      comparison.kind = VerdictKind::kConfusedByTexture;
    }
  }
  return Conclude(std::move(comparisons));
}

std::unique_ptr<Classifier> MakePaperClassifier(const Profile& profile) {
  return std::make_unique<PaperClassifier>(profile);
}

}  // namespace koalition
