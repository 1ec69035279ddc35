#pragma once

#include <algorithm>
#include <vector>

#include "common/landmarks/alignment.h"

namespace koalition {

// How a landmark compares with the part of a scene that it has been aligned with, cell by cell.
struct Likeness {
  // What became of a cell.
  enum Outcome {
    kMatched,       // Its pattern and its colour are there.
    kRecoloured,    // Its pattern is there in another colour, which nothing that hides it could cause.
    kBlurred,       // Only its colour is there.
    kContradicted,  // Another pattern is there.
    kHidden,        // Something plain, of another colour, is there.
    kPlainKept,     // It is plain, and so is the scene, in the same colour.
    kPlainLost,     // It is plain, and the scene differs.
    kOutcomes,
  };

  struct Cell {
    cv::Point2f at;  // In the scene.
    Outcome outcome;
    float correlation;
    float colour_error;
  };

  int Count(Outcome outcome) const { return static_cast<int>(std::ranges::count(cells, outcome, &Cell::outcome)); }

  std::vector<Cell> cells;  // Those that lie in the scene.
  float cell_pixels = 0;    // In the scene.
};

Likeness CompareAligned(const Level& level, const Scene& scene, const cv::Matx33d& homography);

// For a landmark with little texture: what is left between its pixels and the scene's once brightness and contrast are
// fitted, as a share of its own contrast. The worst three tenths are left out, because they may be hidden.
float PixelResidual(const Level& level, const Scene& scene, const cv::Matx33d& homography);

}  // namespace koalition
