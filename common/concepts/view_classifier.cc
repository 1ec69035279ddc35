#include "common/concepts/view_classifier.h"

#include <algorithm>
#include <map>

#include "common/concepts/evidence.h"
#include "common/concepts/long_list.h"

namespace koalition {
namespace {

constexpr size_t kShortlist = 6;
constexpr double kFuseFrom = 0.9;  // A wrong fusion spreads to every robot.
constexpr double kConfusedFrom = 0.01;
constexpr double kNameFrom = 0.68;
constexpr double kSureFrom = 0.99;
constexpr float kContenderMargin = 0.25F;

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

// Of the concepts that may be like these views, the `count` with the least `distance`.
template <typename Measure>
std::vector<Candidate> Shortlist(const std::vector<Signature>& views, const Library& library, size_t count,
                                 Measure distance) {
  std::vector<std::pair<float, size_t>> order;
  for (const size_t i : LongList(views, library)) order.emplace_back(distance(*library.concepts[i]), i);
  count = std::min(count, order.size());
  std::ranges::partial_sort(order, order.begin() + static_cast<ptrdiff_t>(count));
  std::vector<Candidate> candidates;
  for (size_t i = 0; i < count; ++i) candidates.emplace_back(library.concepts[order[i].second], library);
  std::erase_if(candidates, [](const Candidate& candidate) { return candidate.views.empty(); });
  return candidates;
}

float LeastDistance(const Views& views, const Concept& known) {
  float least = 9;
  for (const View& view : views) {
    least = std::min(
        least, LeastOverViews(known, [&](const Signature& other) { return Distance(view.cues.signature, other); }));
  }
  return least;
}

int MostMatches(const View& view, const std::vector<const View*>& others) {
  const NearestSearch search(view.keypoints.descriptors);
  int most = 0;
  for (const View* other : others) most = std::max(most, VerifiedMatches(view, search, *other));
  return most;
}

// Two sightings get the same score whichever came first, and whatever else their concepts hold.
Comparison Compare(const Views& views, const Candidate& candidate) {
  constexpr size_t kPairsPerSighting = 3;
  constexpr float kFar = 0.5F;  // Beyond this, one pair for the report is enough.
  std::vector<std::tuple<float, size_t, const View*>> pairs;
  for (size_t k = 0; k < candidate.views.size(); ++k) {
    for (const View& view : views)
      pairs.emplace_back(Distance(view.cues.signature, candidate.views[k]->cues.signature), k, &view);
  }
  std::ranges::sort(pairs);
  std::map<const std::string*, size_t> tried;
  Comparison comparison{.concept_id = candidate.known->id, .score = -1};
  for (const auto& [distance, k, view] : pairs) {
    if (distance > kFar && !tried.empty()) break;
    if (++tried[candidate.sighting_ids[k]] > kPairsPerSighting) continue;
    const View& other = *candidate.views[k];
    const int matches = (MostMatches(*view, {&other}) + MostMatches(other, {view}) + 1) / 2;
    const double score =
        Probability((SameSideEvidence(*view, other, matches) + SameSideEvidence(other, *view, matches)) / 2);
    comparison.texture = std::max(comparison.texture, TextureScore(matches));
    if (score <= comparison.score) continue;
    comparison.score = score;
    comparison.shape = ShapeScore(*view, candidate.views);
    comparison.sighting_id = *candidate.sighting_ids[k];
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
// A smooth object needs a closer match: its sides agree by being blank, and a repeat can bridge nothing later.
bool AddsNothing(const View& view, const View& known) {
  const float needed = view.cues.contrast < -4 ? 0.75F : 0.55F;
  return Distance(view.cues.signature, known.cues.signature) < 0.35F &&
         DetailCorrelation(view.cues, known.cues) > needed;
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

// The likeliest candidate's share of the odds.
Recognition Choose(const std::vector<Candidate>& candidates, const std::vector<Query::Evidence>& evidence) {
  // Concepts that share a name (six chairs) are one answer, not rivals.
  std::map<std::string, size_t> answers;
  for (size_t i = 0; i < candidates.size(); ++i) {
    const Concept& known = *candidates[i].known;
    size_t& best = answers.try_emplace(known.name.empty() ? "\n" + known.id : known.name, i).first->second;
    if (evidence[i].log_odds > evidence[best].log_odds) best = i;
  }
  if (answers.empty()) return {};
  std::vector<Query::Evidence> rivals;
  rivals.reserve(answers.size());
  for (const auto& [answer, i] : answers) rivals.push_back(evidence[i]);
  const double crowding = Crowding(rivals);
  double total = 1;  // The odds of an unknown object.
  for (const Query::Evidence& each : rivals) total += std::exp(each.log_odds + crowding);
  const auto best = std::ranges::max_element(evidence, {}, &Query::Evidence::log_odds);
  const double score = std::exp(best->log_odds + crowding) / total;
  return {score >= kNameFrom ? candidates[best - evidence.begin()].known : nullptr, score};
}

class ViewClassifier : public Classifier {
 public:
  explicit ViewClassifier(const Profile& profile) : profile_(profile) {}

  Judgement Judge(const Views& views, const Library& library, const std::set<std::string>& others) const override {
    std::vector<Signature> signatures;
    for (const View& view : views) signatures.push_back(view.cues.signature);
    const std::vector<Candidate> candidates =
        Shortlist(signatures, library, kShortlist + others.size(),
                  [&](const Concept& known) { return LeastDistance(views, known); });
    std::vector<std::pair<Comparison, const Candidate*>> compared;
    for (const Candidate& candidate : candidates) {
      if (!others.contains(candidate.known->id)) compared.emplace_back(Compare(views, candidate), &candidate);
    }
    std::ranges::stable_sort(compared, std::greater(), [](const auto& entry) { return entry.first.score; });

    std::vector<Comparison> comparisons;
    std::vector<const Candidate*> joined;
    for (auto& [comparison, candidate] : compared) {
      const Concept& known = *candidate->known;
      const bool fuse = comparison.score >= kFuseFrom && std::ranges::all_of(joined, [&](const Candidate* other) {
                          return MayBeOne(known, *other->known);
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
    if (cues != CueChoice::kAll) return RecognizeByOneCue(MakeView(cutout, profile_.max_keypoints), library, cues);
    const Query query(cutout);
    const auto rough = [&](const Concept& known) { return query.RoughDistance(known); };
    const std::vector<Candidate> candidates = Shortlist(query.Signatures(), library, kShortlist, rough);
    std::vector<Query::Evidence> evidence;
    evidence.reserve(candidates.size());
    for (const Candidate& candidate : candidates) {
      evidence.push_back(
          query.Weigh(candidate.views, rough(*candidate.known) < rough(*candidates[0].known) + kContenderMargin));
    }
    // SIFT costs as much as all the other cues together, so it runs only if they leave doubt that it could settle.
    const auto could_win = [&](const Query::Evidence& each) {
      return Probability(each.log_odds + TextureEvidence(profile_.max_keypoints)) >= kNameFrom;
    };
    if (Recognition sure = Choose(candidates, evidence);
        sure.score > kSureFrom || std::ranges::none_of(evidence, could_win))
      return sure;
    const View textured{query.view().size, DetectKeypoints(cutout.picture, cutout.mask, profile_.max_keypoints)};
    for (Query::Evidence& each : evidence) each.log_odds += TextureEvidence(MostMatches(textured, each.nearest));
    return Choose(candidates, evidence);
  }

 private:
  // For comparing the cues, as the paper does: the best vP or vS over all concepts.
  static Recognition RecognizeByOneCue(const View& query, const Library& library, CueChoice cues) {
    Recognition best;
    double best_rank = 0;
    for (const auto& known : library.concepts) {
      const Candidate candidate(known, library);
      const int matches = cues == CueChoice::kShape ? 0 : MostMatches(query, candidate.views);
      const double rank = cues == CueChoice::kShape ? ShapeScore(query, candidate.views) : matches;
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
