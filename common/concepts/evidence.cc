#include "common/concepts/evidence.h"

#include <algorithm>
#include <numeric>

#include "common/concepts/shape.h"

namespace koalition {
namespace {

// Most cues count by the log of their distance; the floor is the distance that noise alone causes.
double Log(double distance, double floor = 0.02) { return std::log(distance + floor); }

// The geometric mean of the patches' distances, which a few on a side never seen do not spoil.
double TypicalDistance(const std::vector<Neighbours>& nearest) {
  double sum = 0;
  for (const Neighbours& each : nearest) sum += std::log(static_cast<float>(std::min(each.first, 400'000) + 30));
  return nearest.empty() ? 1 : std::exp(sum / 2 / static_cast<double>(nearest.size())) / 200;
}

// Patches are relative to the object's mean colour, which depends on the side that shows and on the camera. This
// shifts their colours by what matching patches typically differ, and a little more, as matches understate it.
std::vector<uint8_t> Recoloured(std::vector<uint8_t> patches, const std::vector<uint8_t>& known,
                                const std::vector<Neighbours>& nearest) {
  if (nearest.empty() || known.empty()) return patches;
  std::vector<int> sums(nearest.size());
  for (const int channel : kPatchChannels) {
    const auto sum = [channel](const std::vector<uint8_t>& rows, size_t row) {
      return std::accumulate(&rows[row * kRowBytes + channel], &rows[row * kRowBytes + channel + kPatchSamples], 0);
    };
    for (size_t i = 0; i < sums.size(); ++i) sums[i] = sum(known, nearest[i].index) - sum(patches, i);
    std::ranges::nth_element(sums, sums.begin() + std::ssize(sums) / 2);
    const int median = sums[sums.size() / 2];
    const int shift = cvRound(1.3 * median / kPatchSamples);
    for (size_t at = channel; at < patches.size(); at += kRowBytes) {
      for (size_t i = at; i < at + kPatchSamples; ++i) patches[i] = cv::saturate_cast<uint8_t>(patches[i] + shift);
    }
  }
  return patches;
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
  const double evidence = 20 * DetailCorrelation(a.cues, b.cues) -
                          4 * Log(Distance(a.cues.signature, b.cues.signature), 1e-3) -
                          2 * Log(Distance(a.cues.silhouette, b.cues.silhouette)) + std::log1p(verified_matches) - 22.2;
  // Without colour, more things look alike.
  if (a.cues.signature.grey || b.cues.signature.grey) return evidence - 1.5;
  // One mould in two colours has the same outline and detail. No camera's cast moves a palette that far.
  return std::min(evidence, 60 * (0.28 - Distance(a.cues.signature.palette, b.cues.signature.palette)));
}

double TextureEvidence(int verified_matches) { return 1.5 * std::log1p(verified_matches / 3.0); }

Query::Query(const Cutout& cutout) {
  SideCues cues = DescribeSides(cutout.picture, cutout.mask);
  sides_[0] = {cutout.picture.size(), {}, std::move(cues.own)};
  sides_[1] = {cutout.picture.size(), {}, std::move(cues.mirrored)};
  upside_down_patches_ = std::move(cues.upside_down_patches);
}

float Query::RoughDistance(const Concept& known) const {
  const auto layout = [&](const Signature& other) {
    return std::min(Distance(sides_[0].cues.signature.layout, other.layout),
                    Distance(sides_[1].cues.signature.layout, other.layout));
  };
  const auto colour = [&](const Signature& other) { return ColourDistance(view().cues.signature, other); };
  return LeastOverViews(known, layout) + LeastOverViews(known, colour);
}

Query::Evidence Query::Weigh(std::span<const View* const> known, bool contender) const {
  std::vector<Pairing> pairings;
  for (const View* other : known) {
    for (const int side : {0, 1})
      pairings.push_back({Distance(sides_[side].cues.signature, other->cues.signature), other, side});
  }
  std::ranges::stable_sort(pairings, {}, &Pairing::distance);
  // In a team of grey and colour cameras, the nearest view decides which kind of views is compared.
  const bool known_grey = pairings[0].known->cues.signature.grey;
  std::erase_if(pairings, [&](const Pairing& pairing) { return pairing.known->cues.signature.grey != known_grey; });
  const bool in_colour = !known_grey && !view().cues.signature.grey;

  const auto least = [&](auto cue) {
    float distance = 2;
    for (const Pairing& pairing : pairings) {
      distance = std::min(distance,
                          Distance(std::invoke(cue, sides_[pairing.side].cues), std::invoke(cue, pairing.known->cues)));
    }
    return distance;
  };
  Evidence evidence{-100, pairings[0].distance + 0.02F, in_colour ? least(&Cues::colours) + 0.05F : 0, in_colour};
  if (!contender) return evidence;

  // Each of the query's patches finds its like in the four nearest views, as it is or mirrored.
  const int dimensions = in_colour ? kColourPatchBytes : kGreyPatchBytes;
  const NearestSearch searches[2] = {NearestSearch(sides_[0].cues.patches, dimensions),
                                     NearestSearch(sides_[1].cues.patches, dimensions)};
  std::vector<uint8_t> known_patches[2];
  std::vector<Neighbours> nearest[2];
  for (const int side : {0, 1}) {
    int count = 0;
    for (const Pairing& pairing : pairings) {
      if (pairing.side != side || ++count > 4) continue;
      if (side == 0 && count <= 2) evidence.nearest.push_back(pairing.known);
      known_patches[side].insert(known_patches[side].end(), pairing.known->cues.patches.begin(),
                                 pairing.known->cues.patches.end());
    }
    nearest[side] = searches[side].Scan(known_patches[side]);
  }
  const int best = TypicalDistance(nearest[1]) < TypicalDistance(nearest[0]) ? 1 : 0;
  const NearestSearch recoloured(Recoloured(sides_[best].cues.patches, known_patches[best], nearest[best]), dimensions);
  const double patches = TypicalDistance(recoloured.Scan(known_patches[best]));
  // Blank patches match anything. How well the view matches itself upside down says how much a match tells.
  const double by_chance = TypicalDistance(searches[0].Scan(upside_down_patches_));
  const double contrast = std::clamp(view().cues.contrast + 4.0, -1.0, 1.0);
  const double outline = Log(least(&Cues::outline));
  const double silhouette = Log(least(&Cues::silhouette));
  const double layout = Log(least([](const Cues& cues) -> const auto& { return cues.signature.layout; }));

  if (in_colour) {
    const double colour = 8.5 * evidence.colours + 4 * Log(least(&Cues::shades));
    const double local = 13 * Log(patches) - 4.5 * Log(by_chance);
    // The smoother the object, the more its shape has to tell.
    const double shape = (3.5 - 2.5 * contrast) * silhouette + (2.5 - 3 * contrast) * outline + 8 * layout;
    // These two grow with the change of viewpoint, and so excuse the other distances.
    const double tones = least([](const Cues& cues) -> const auto& { return cues.signature.tones; });
    const double viewpoint = (14 - 11 * contrast) * Log(least(&Cues::edges)) + 2 * Log(tones, 0.03);
    evidence.log_odds = 7 * contrast + viewpoint - local - colour - shape - 12.45;
  } else {
    const double brightness = Log(std::abs(view().cues.brightness - pairings[0].known->cues.brightness), 0.15);
    // Without colour, compare only the bands' brightness, which is all that a grey view has.
    const double bands = Log(least([](const Cues& cues) {
      Bytes<32> grey{};
      for (size_t i = 0; i < grey.size(); i += 3) grey[i] = cues.bands[i];
      return grey;
    }));
    evidence.log_odds = -9.5 * Log(patches) + 2 * Log(by_chance) - contrast - 3 * brightness - 2.5 * bands -
                        6 * layout - 1.5 * silhouette - 31.35;
  }
  return evidence;
}

double Crowding(const std::vector<Query::Evidence>& candidates) {
  // The mean log distance of the three runners-up, relative to that beyond which a concept is no look-alike.
  const auto nearness = [&](float Query::Evidence::*distance, double unlike) {
    std::vector<double> logs(4, 0);
    for (const Query::Evidence& candidate : candidates) {
      if (candidate.in_colour) logs.push_back(std::log(candidate.*distance / unlike));
    }
    std::ranges::sort(logs);
    return (logs[1] + logs[2] + logs[3]) / 3;
  };
  return 8 * nearness(&Query::Evidence::signature, 0.7) + 4.5 * nearness(&Query::Evidence::colours, 0.65);
}

}  // namespace koalition
