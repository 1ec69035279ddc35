#pragma once

#include <span>
#include <vector>

#include "common/vision/cues.h"

namespace koalition {

// The paper's shape distance. Runs PCA over the n `known` silhouettes and `query`, with pixels from 0 to 1, keeps
// n - 1 components (at least one), and returns the distance from the query's projection to each known one's. It is
// cubic in n, because it decomposes the silhouettes' Gram matrix.
std::vector<double> ShapeDistances(std::span<const Silhouette* const> known, const Silhouette& query);

// The paper's ThresholdMax, which it leaves to experiment: the distance at which shapes have nothing in common.
inline constexpr double kMaxShapeDistance = 20;

Silhouette AverageSilhouette(std::span<const Silhouette* const> silhouettes);

}  // namespace koalition
