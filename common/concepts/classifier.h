#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "common/concepts/library.h"
#include "common/concepts/profile.h"

namespace koalition {

enum class VerdictKind { kCoincident, kComplementary, kConfusedByTexture, kConfusedByShape };

// How a new sighting compares with one concept.
struct Comparison {
  std::string concept_id;
  std::string sighting_id;  // The concept's sighting that is most like the new one.
  double shape = 0;         // The paper's vP, from silhouette PCA.
  double texture = 0;       // The paper's vS, from SIFT.
  double score = 0;         // The probability that the two are one object, from all the profile's cues.
  VerdictKind kind = VerdictKind::kComplementary;
  bool same_spot = false;  // Their positions agree, and that counted.
};

struct Judgement {
  VerdictKind kind = VerdictKind::kComplementary;

  // The concepts that came closest, the deciding one first. The sighting joins, and so merges, all coincident ones.
  std::vector<Comparison> comparisons;

  // If one concept already has every view: its sightings that hold them, the one with the most first.
  std::vector<std::string> repeats;
};

struct Recognition {
  std::shared_ptr<const Concept> match;  // Null for an unknown object.
  double score = 0;                      // The probability of the likeliest concept, even if too low to name it.
};

enum class CueChoice { kAll, kShape, kTexture };

// The paper's threshold on vP and vS when judging, and its threshold on any score when recognising.
inline constexpr double kAlpha = 0.65;
inline constexpr double kPaperAcceptance = 0.6;

// Compares what a robot sees with what the team knows. Thread-safe.
class Classifier {
 public:
  virtual ~Classifier() = default;

  // `others` are the ids of concepts known to be other objects, because they shared a frame with this one.
  virtual Judgement Judge(const Views& views, const Library& library, const std::set<std::string>& others) const = 0;

  virtual Recognition Recognize(const Cutout& cutout, const Library& library, CueChoice cues) const = 0;
};

std::unique_ptr<Classifier> MakeClassifier(const Profile& profile);

// The paper's table of four verdicts, for one concept.
VerdictKind KindFromScores(double shape, double texture);

// Orders the comparisons (coincident, then confused, each by score), keeps those worth telling, and takes the first
// one's kind as the verdict.
Judgement Conclude(std::vector<Comparison> comparisons);

}  // namespace koalition
