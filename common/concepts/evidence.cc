#include "common/concepts/evidence.h"

#include <algorithm>

#include "common/concepts/shape.h"

namespace koalition {
namespace {

// Most cues count by the log of their distance; the floor is the distance that noise alone causes.
double Log(double distance, double floor = 0.02) { return std::log(distance + floor); }

// For each of the query's patches, the squared distance to the nearest patch of any of the views.
std::vector<int32_t> PatchDistances(const NearestSearch& search, std::span<const std::vector<uint8_t>* const> views) {
  constexpr int32_t kFar = 400'000;
  std::vector<int32_t> best;
  for (const std::vector<uint8_t>* patches : views) {
    const std::vector<Neighbours> nearest = search.Scan(*patches);
    best.resize(nearest.size(), kFar);
    for (size_t i = 0; i < best.size(); ++i) best[i] = std::min(best[i], nearest[i].first);
  }
  return best;
}

// The geometric mean, which a few patches on a side never seen do not spoil.
double TypicalDistance(const std::vector<int32_t>& squares) {
  if (squares.empty()) return 1;
  double sum = 0;
  for (const int32_t square : squares) sum += std::log(static_cast<float>(square + 30));
  return std::exp(sum / 2 / static_cast<double>(squares.size())) / 200;
}

struct Pairing {
  float distance;
  const View* known;
  int side;
};

}  // namespace

int VerifiedMatches(const View& query, const NearestSearch& query_search, const View& known) {
  const double tolerance = 0.036 * std::max(query.size.width, query.size.height);
  const std::optional<Placement> placement =
      Place(query.keypoints, known.keypoints, RatioMatches(query_search, known.keypoints, 0.8), tolerance, false);
  return placement ? placement->inliers : 0;
}

double ShapeScore(const View& query, std::span<const View* const> known) {
  constexpr size_t kMaxSilhouettes = 8;  // So that the cost of PCA does not grow with what is known.
  std::vector<const Silhouette*> nearest;
  for (const View* view : known) nearest.push_back(&view->cues.silhouette);
  std::ranges::stable_sort(nearest, {},
                           [&](const Silhouette* other) { return SquaredDistance(query.cues.silhouette, *other); });
  nearest.resize(std::min(nearest.size(), kMaxSilhouettes));
  return nearest.empty()
             ? 0
             : std::max(0.0, 1 - std::ranges::min(ShapeDistances(nearest, query.cues.silhouette)) / kMaxShapeDistance);
}

double TextureScore(int verified_matches) { return std::min(1.0, verified_matches / 8.0); }

double SameSideEvidence(const View& a, const View& b, int verified_matches) {
  return 20 * DetailCorrelation(a.cues, b.cues) - 4 * Log(Distance(a.cues.signature, b.cues.signature), 1e-3) -
         2 * Log(Distance(a.cues.silhouette, b.cues.silhouette)) + std::log1p(verified_matches) - 22.2;
}

Query::Side::Side(View described)
    : view(std::move(described)),
      grey_patches(view.cues.patches, kGreyPatchBytes),
      colour_patches(view.cues.patches, kColourPatchBytes) {}

Query::Query(const Cutout& cutout, int max_keypoints)
    : sides_{Side(MakeView(cutout, max_keypoints)), Side(MakeView(Flipped(cutout, 1), 0))},
      keypoint_search_(view().keypoints.descriptors),
      upside_down_patches_(MakeView(Flipped(cutout, 0), 0).cues.patches) {}

float Query::RoughDistance(const Concept& known) const {
  float layout = 2;
  float colour = 2;
  for (const auto& sighting : known.sightings) {
    for (const Signature& signature : sighting->signatures) {
      colour = std::min(colour, ColourDistance(view().cues.signature, signature));
      for (const Side& side : sides_)
        layout = std::min(layout, Distance(side.view.cues.signature.layout, signature.layout));
    }
  }
  return layout + colour;
}

Query::Evidence Query::Weigh(std::span<const View* const> known) const {
  std::vector<Pairing> pairings;
  for (const View* other : known) {
    for (const int side : {0, 1})
      pairings.push_back({Distance(sides_[side].view.cues.signature, other->cues.signature), other, side});
  }
  std::ranges::stable_sort(pairings, {}, &Pairing::distance);
  // In a team of grey and colour cameras, the nearest view decides which kind of views is compared.
  const bool known_grey = pairings[0].known->cues.signature.grey;
  std::erase_if(pairings, [&](const Pairing& pairing) { return pairing.known->cues.signature.grey != known_grey; });
  const bool in_colour = !known_grey && !view().cues.signature.grey;

  const auto least = [&](auto cue) {
    float distance = 2;
    for (const Pairing& pairing : pairings) {
      distance = std::min(
          distance, Distance(std::invoke(cue, sides_[pairing.side].view.cues), std::invoke(cue, pairing.known->cues)));
    }
    return distance;
  };
  double patches = 2;
  int matches = 0;
  for (const int side : {0, 1}) {
    std::vector<const std::vector<uint8_t>*> nearest;
    for (const Pairing& pairing : pairings) {
      if (pairing.side != side || nearest.size() == 4) continue;
      if (side == 0 && nearest.size() < 2)
        matches = std::max(matches, VerifiedMatches(view(), keypoint_search_, *pairing.known));
      nearest.push_back(&pairing.known->cues.patches);
    }
    patches = std::min(patches, TypicalDistance(PatchDistances(sides_[side].patches(in_colour), nearest)));
  }
  // Blank patches match anything. How well the view matches itself upside down says how much a match tells.
  const double by_chance =
      TypicalDistance(PatchDistances(sides_[0].patches(in_colour), std::array{&upside_down_patches_}));
  const double local = Log(patches) - 0.4 * Log(by_chance);
  const double texture = Log(matches, 3);
  const double contrast = std::clamp(view().cues.contrast, -5.0F, -3.2F);
  const double outline = Log(least(&Cues::outline));
  const double silhouette = Log(least(&Cues::silhouette));
  const double layout = Log(least([](const Cues& cues) -> const auto& { return cues.signature.layout; }));

  Evidence evidence{.signature = pairings[0].distance, .in_colour = in_colour};
  if (in_colour) {
    evidence.colours = least(&Cues::colours);
    // These two grow with the change of viewpoint, and so excuse the other distances.
    const double viewpoint = 13.5 * Log(least(&Cues::edges)) +
                             2 * Log(least([](const Cues& cues) -> const auto& { return cues.signature.tones; }), 0.03);
    evidence.log_odds = -15 * local - 11 * evidence.colours - 8 * layout - 2.7 * silhouette - 2.5 * outline +
                        1.5 * texture + 5 * contrast + viewpoint + 8.2;
  } else {
    const double brightness = Log(std::abs(view().cues.brightness - pairings[0].known->cues.brightness), 0.15);
    // Without colour, compare only the bands' brightness, which is all that a grey view has.
    const double bands = Log(least([](const Cues& cues) {
      Bytes<32> grey{};
      for (size_t i = 0; i < grey.size(); i += 3) grey[i] = cues.bands[i];
      return grey;
    }));
    evidence.log_odds =
        -8.7 * local - 5.5 * layout - silhouette - 2.7 * brightness - 2.3 * bands + 1.8 * texture - contrast - 32.6;
  }
  return evidence;
}

double Crowding(const std::vector<Query::Evidence>& candidates) {
  // The mean log distance of the three runners-up, below that at which concepts are simply unlike.
  const auto nearness = [&](float Query::Evidence::*cue, double floor, double unlike) {
    std::vector<double> logs(4, 0);
    for (const Query::Evidence& candidate : candidates) {
      if (candidate.in_colour) logs.push_back(Log(candidate.*cue, floor) - std::log(unlike));
    }
    std::ranges::sort(logs);
    return (logs[1] + logs[2] + logs[3]) / 3;
  };
  return 9.7 * nearness(&Query::Evidence::signature, 0.02, 0.7) + 4.3 * nearness(&Query::Evidence::colours, 0.05, 0.65);
}

}  // namespace koalition
