#include "common/concepts/view_classifier.h"

#include <algorithm>
#include <map>

#include "common/concepts/evidence.h"

namespace koalition {
namespace {

constexpr size_t kShortlist = 6;
constexpr double kFuseFrom = 0.9;  // A wrong fusion spreads to every robot.
constexpr double kConfusedFrom = 0.01;
constexpr double kNameFrom = 0.5;

// A concept with its views in memory.
struct Candidate {
  Candidate(std::shared_ptr<const Concept> concept_in, const Library& library) : known(std::move(concept_in)) {
    for (const auto& sighting : known->sightings) {
      for (const View& view : *loaded.emplace_back(library.load(sighting->id))) {
        views.push_back(&view);
        sighting_ids.push_back(&sighting->id);
      }
    }
  }

  std::shared_ptr<const Concept> known;
  std::vector<std::shared_ptr<const Views>> loaded;
  std::vector<const View*> views;
  std::vector<const std::string*> sighting_ids;  // For each view.
};

// The `count` concepts with the least `distance`.
template <typename Measure>
std::vector<Candidate> Shortlist(const Library& library, size_t count, Measure distance) {
  std::vector<std::pair<float, size_t>> order;
  order.reserve(library.concepts.size());
  for (size_t i = 0; i < library.concepts.size(); ++i) order.emplace_back(distance(*library.concepts[i]), i);
  count = std::min(count, order.size());
  std::ranges::partial_sort(order, order.begin() + static_cast<ptrdiff_t>(count));
  std::vector<Candidate> candidates;
  for (size_t i = 0; i < count; ++i) candidates.emplace_back(library.concepts[order[i].second], library);
  std::erase_if(candidates, [](const Candidate& candidate) { return candidate.views.empty(); });
  return candidates;
}

float LeastDistance(const Views& views, const Concept& known) {
  float least = 9;
  for (const auto& sighting : known.sightings) {
    for (const Signature& signature : sighting->signatures) {
      for (const View& view : views) least = std::min(least, Distance(view.cues.signature, signature));
    }
  }
  return least;
}

// The distance to the candidate's nearest view, and that view's index.
std::pair<float, size_t> Nearest(const View& view, const Candidate& candidate) {
  std::pair<float, size_t> best(9, 0);
  for (size_t k = 0; k < candidate.views.size(); ++k) {
    best = std::min(best, {Distance(view.cues.signature, candidate.views[k]->cues.signature), k});
  }
  return best;
}

Comparison Compare(const Views& views, const Candidate& candidate) {
  constexpr size_t kPairs = 3;
  std::vector<std::pair<std::pair<float, size_t>, const View*>> pairs;
  for (const View& view : views) pairs.emplace_back(Nearest(view, candidate), &view);
  std::ranges::sort(pairs);
  pairs.resize(std::min(pairs.size(), kPairs));
  Comparison comparison{.concept_id = candidate.known->id, .score = -1};
  for (const auto& [nearest, view] : pairs) {
    const View& other = *candidate.views[nearest.second];
    const int matches = VerifiedMatches(*view, NearestSearch(view->keypoints.descriptors), other);
    const double score = Probability(SameSideEvidence(*view, other, matches));
    comparison.texture = std::max(comparison.texture, TextureScore(matches));
    if (score <= comparison.score) continue;
    comparison.score = score;
    comparison.shape = ShapeScore(*view, candidate.views);
    comparison.sighting_id = *candidate.sighting_ids[nearest.second];
  }
  return comparison;
}

// Any two round things have the same shape. That is a confusion only if the other cues leave room for doubt.
VerdictKind KindWithoutFusing(const Comparison& comparison) {
  if (comparison.texture >= kAlpha && comparison.texture >= comparison.shape) return VerdictKind::kConfusedByTexture;
  if (comparison.score >= kConfusedFrom) return VerdictKind::kConfusedByShape;
  return comparison.texture >= kAlpha ? VerdictKind::kConfusedByTexture : VerdictKind::kComplementary;
}

// Every side of an apple has much the same signature, but not the same markings.
bool AddsNothing(const View& view, const View& known) {
  return Distance(view.cues.signature, known.cues.signature) < 0.35F &&
         DetailCorrelation(view.cues, known.cues) > 0.55F;
}

std::vector<std::string> Repeats(const Views& views, const Candidate& candidate) {
  std::map<std::string, int> counts;
  for (const View& view : views) {
    const auto twin =
        std::ranges::find_if(candidate.views, [&](const View* known) { return AddsNothing(view, *known); });
    if (twin == candidate.views.end()) return {};
    ++counts[*candidate.sighting_ids[twin - candidate.views.begin()]];
  }
  std::vector<std::string> ids;
  ids.reserve(counts.size());
  for (const auto& [id, count] : counts) ids.push_back(id);
  std::ranges::stable_sort(ids, std::greater(), [&](const std::string& id) { return counts[id]; });
  return ids;
}

class ViewClassifier : public Classifier {
 public:
  explicit ViewClassifier(const Profile& profile) : profile_(profile) {}

  Judgement Judge(const Views& views, const Library& library, const std::set<std::string>& others) const override {
    const std::vector<Candidate> candidates = Shortlist(
        library, kShortlist + others.size(), [&](const Concept& known) { return LeastDistance(views, known); });
    std::vector<std::pair<Comparison, const Candidate*>> compared;
    for (const Candidate& candidate : candidates) {
      if (!others.contains(candidate.known->id)) compared.emplace_back(Compare(views, candidate), &candidate);
    }
    std::ranges::stable_sort(compared, std::greater(), [](const auto& entry) { return entry.first.score; });

    std::vector<Comparison> comparisons;
    std::vector<const Candidate*> joined;
    for (auto& [comparison, candidate] : compared) {
      // By naming or ignoring one of two concepts differently, the operator has said that they differ.
      const Concept& known = *candidate->known;
      const bool fuse =
          comparison.score >= kFuseFrom && std::ranges::all_of(joined, [&](const Candidate* other) {
            const std::string& name = other->known->name;
            return other->known->ignored == known.ignored && (name.empty() || known.name.empty() || name == known.name);
          });
      comparison.kind = fuse ? VerdictKind::kCoincident : KindWithoutFusing(comparison);
      if (fuse) joined.push_back(candidate);
      comparisons.push_back(comparison);
    }
    Judgement judgement = Conclude(std::move(comparisons));
    if (joined.size() == 1) judgement.repeats = Repeats(views, *joined[0]);
    return judgement;
  }

  Recognition Recognize(const Cutout& cutout, const Library& library, CueChoice cues) const override {
    const Query query(cutout, cues == CueChoice::kShape ? 0 : profile_.max_keypoints);
    if (cues != CueChoice::kAll) return RecognizeByOneCue(query, library, cues);
    const std::vector<Candidate> candidates =
        Shortlist(library, kShortlist, [&](const Concept& known) { return query.RoughDistance(known); });

    // Concepts that share a name (six chairs) are one answer, not rivals.
    std::vector<Query::Evidence> evidence;
    std::vector<std::shared_ptr<const Concept>> answers;
    for (const Candidate& candidate : candidates) {
      const Query::Evidence weighed = query.Weigh(candidate.views);
      const std::string& name = candidate.known->name;
      const size_t twin =
          std::ranges::find_if(answers, [&](const auto& other) { return !name.empty() && other->name == name; }) -
          answers.begin();
      if (twin == answers.size()) {
        evidence.push_back(weighed);
        answers.push_back(candidate.known);
      } else if (weighed.log_odds > evidence[twin].log_odds) {
        evidence[twin] = weighed;
        answers[twin] = candidate.known;
      }
    }
    if (answers.empty()) return {};
    const double crowding = Crowding(evidence);
    double total = 1;  // The odds of an unknown object.
    for (const Query::Evidence& each : evidence) total += std::exp(each.log_odds + crowding);
    const auto best = std::ranges::max_element(evidence, {}, &Query::Evidence::log_odds);
    const double score = std::exp(best->log_odds + crowding) / total;
    return {score >= kNameFrom ? answers[best - evidence.begin()] : nullptr, score};
  }

 private:
  // For comparing the cues, as the paper does: the best vP or vS over all concepts.
  static Recognition RecognizeByOneCue(const Query& query, const Library& library, CueChoice cues) {
    Recognition best;
    double best_rank = 0;
    for (const auto& known : library.concepts) {
      const Candidate candidate(known, library);
      int matches = 0;
      for (const View* view : candidate.views)
        matches = std::max(matches, VerifiedMatches(query.view(), query.keypoint_search(), *view));
      const double rank = cues == CueChoice::kShape ? ShapeScore(query.view(), candidate.views) : matches;
      if (rank <= best_rank) continue;
      best_rank = rank;
      best = {known, cues == CueChoice::kShape ? rank : TextureScore(matches)};
    }
    if (best.score < kPaperAcceptance) best.match = nullptr;
    return best;
  }

  const Profile& profile_;
};

}  // namespace

std::unique_ptr<Classifier> MakeViewClassifier(const Profile& profile) {
  return std::make_unique<ViewClassifier>(profile);
}

}  // namespace koalition
