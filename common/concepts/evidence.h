#pragma once

#include <span>
#include <vector>

#include "common/concepts/library.h"

// How the default profile weighs its cues. docs/recognition.md says how the weights were chosen.

namespace koalition {

inline double Probability(double log_odds) { return 1 / (1 + std::exp(-log_odds)); }

// The SIFT matches between two views that agree on one affine map.
int VerifiedMatches(const View& query, const NearestSearch& query_search, const View& known);

// The paper's vP and vS, for one view against at most a handful of a concept's.
double ShapeScore(const View& query, std::span<const View* const> known);
double TextureScore(int verified_matches);

// The log-odds that two views show the same side of the same object. Look-alikes differ in their fine detail, so
// this is the evidence for fusing.
double SameSideEvidence(const View& a, const View& b, int verified_matches);

// One view, prepared for comparison with many concepts.
class Query {
 public:
  explicit Query(const Cutout& cutout);

  // It has no SIFT features.
  const View& view() const { return sides_[0]; }

  // Its own, and its mirror image's.
  std::vector<Signature> Signatures() const { return {sides_[0].cues.signature, sides_[1].cues.signature}; }

  // A quick distance to a concept, for shortlisting.
  float RoughDistance(const Concept& known) const;

  struct Evidence {
    double log_odds = 0;  // That this is the object, from any side, if it has no look-alike.
    float signature = 0;  // The least distance between signatures.
    float colours = 0;    // The least distance between colour histograms.
    bool in_colour = false;
    std::vector<const View*> nearest;  // The views that are worth matching SIFT features with.
  };

  // All cues but SIFT. `known` is not empty. A concept that is too far off to be the answer only gets its distances.
  Evidence Weigh(std::span<const View* const> known, bool contender) const;

 private:
  // From the far side, an object looks much like its own mirror image.
  View sides_[2];
  std::vector<uint8_t> upside_down_patches_;
};

// What SIFT adds to the log-odds: nothing, or more.
double TextureEvidence(int verified_matches);

// A near match means less where the runners-up are near too: among five tomatoes, being red and round tells little.
// Returns the amount, at most 0, to add to every log-odds. It does not depend on how many unlike concepts there are.
double Crowding(const std::vector<Query::Evidence>& candidates);

}  // namespace koalition
