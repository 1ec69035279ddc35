#include "common/concepts/classifier.h"

#include <algorithm>

#include "common/concepts/paper_classifier.h"
#include "common/concepts/view_classifier.h"

namespace koalition {

std::unique_ptr<Classifier> MakeClassifier(const Profile& profile) {
  return profile.published_method ? MakePaperClassifier(profile) : MakeViewClassifier(profile);
}

VerdictKind KindFromScores(double shape, double texture) {
  if (shape >= kAlpha) return texture >= kAlpha ? VerdictKind::kCoincident : VerdictKind::kConfusedByShape;
  return texture >= kAlpha ? VerdictKind::kConfusedByTexture : VerdictKind::kComplementary;
}

Judgement Conclude(std::vector<Comparison> comparisons) {
  constexpr size_t kMaxComparisons = 6;
  std::ranges::stable_sort(comparisons, std::greater(), [](const Comparison& comparison) {
    return std::tuple(comparison.kind == VerdictKind::kCoincident, comparison.kind != VerdictKind::kComplementary,
                      comparison.score);
  });
  const auto telling = std::ranges::count_if(
      comparisons, [](const Comparison& comparison) { return comparison.kind != VerdictKind::kComplementary; });
  comparisons.resize(std::min({comparisons.size(), static_cast<size_t>(telling) + 1, kMaxComparisons}));
  return {.kind = comparisons.empty() ? VerdictKind::kComplementary : comparisons[0].kind,
          .comparisons = std::move(comparisons)};
}

}  // namespace koalition
