#include "common/concepts/spots.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace koalition {
namespace {

constexpr float kAlikeColours = 0.45F;
constexpr double kMovedFrom = 0.995;

bool MayJoin(const Concept& known, const std::vector<Comparison>& comparisons, const Library& library) {
  return std::ranges::all_of(comparisons, [&](const Comparison& comparison) {
    if (comparison.kind != VerdictKind::kCoincident) return true;
    const auto joined = std::ranges::find(library.concepts, comparison.concept_id, &Concept::id);
    return joined == library.concepts.end() || MayBeOne(known, **joined);
  });
}

}  // namespace

std::vector<AtSpot> ConceptsAt(const Whereabouts& whereabouts, const Library& library) {
  std::vector<AtSpot> found;
  for (const auto& known : library.concepts) {
    const auto there = std::ranges::find_if(known->sightings, [&](const auto& sighting) {
      return CompareSpots(whereabouts, sighting->whereabouts) == Closeness::kSameSpot;
    });
    if (there != known->sightings.end()) found.emplace_back(known, (*there)->id);
  }
  return found;
}

Judgement WeighSpots(Judgement judgement, const Whereabouts& whereabouts, const std::vector<Cutout>& cutouts,
                     const Classifier& classifier, const Library& library, const std::set<std::string>& others) {
  std::vector<Comparison> comparisons = judgement.comparisons;
  bool changed = false;
  for (Comparison& comparison : comparisons) {
    if (comparison.kind != VerdictKind::kCoincident || comparison.score >= kMovedFrom) continue;
    const auto known = std::ranges::find(library.concepts, comparison.concept_id, &Concept::id);
    const auto elsewhere = [&](const auto& sighting) {
      return CompareSpots(whereabouts, sighting->whereabouts) == Closeness::kElsewhere;
    };
    if (known == library.concepts.end() || !std::ranges::all_of((*known)->sightings, elsewhere)) continue;
    comparison.kind = VerdictKind::kConfusedByShape;
    changed = true;
  }
  for (const auto& [known, sighting] : ConceptsAt(whereabouts, library)) {
    auto entry = std::ranges::find(comparisons, known->id, &Comparison::concept_id);
    if (others.contains(known->id) || (entry != comparisons.end() && entry->kind == VerdictKind::kCoincident)) continue;
    const Library alone{{known}, library.load};
    double recognised = 0;
    float colours = 9;
    for (const Cutout& cutout : cutouts) {
      const Recognition recognition = classifier.Recognize(cutout, alone, CueChoice::kAll);
      if (recognition.match) recognised = std::max(recognised, recognition.score);
      const Signature own = Sign(cutout.picture, cutout.mask);
      colours =
          std::min(colours, LeastOverViews(*known, [&](const Signature& other) { return ColourDistance(own, other); }));
    }
    const bool fuse = recognised > 0 && MayJoin(*known, comparisons, library);
    if (!fuse && colours > kAlikeColours) continue;
    if (entry == comparisons.end()) entry = comparisons.insert(entry, {known->id, sighting});
    entry->same_spot = changed = true;
    entry->score = std::max(entry->score, recognised);
    if (fuse) entry->kind = VerdictKind::kCoincident;
    if (entry->kind == VerdictKind::kComplementary) entry->kind = VerdictKind::kConfusedByShape;
  }
  return changed ? Conclude(std::move(comparisons)) : judgement;
}

}  // namespace koalition
