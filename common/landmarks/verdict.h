#pragma once

#include <optional>
#include <vector>

#include "common/landmarks/comparison.h"

namespace koalition {

// A guess that has been aligned and compared.
struct Candidate {
  Sight sight;
  int matches = 0;  // Of SIFT features; 0 for a guess from edges.
  Likeness likeness;
  std::optional<float> residual;  // Of a landmark with little texture.
};

// Scores the candidates, and returns those that are likely, best first. Where two landmarks claim one place, what they
// share counts for neither: each must show what is its own.
std::vector<Sight> ChooseSights(const std::vector<Candidate>& candidates);

}  // namespace koalition
