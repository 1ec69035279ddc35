#include "common/concepts/shape.h"

#include <Eigen/Eigenvalues>

namespace koalition {

std::vector<double> ShapeDistances(std::span<const Silhouette* const> known, const Silhouette& query) {
  const auto count = std::ssize(known);
  if (count == 0) return {};
  const auto silhouette = [&](Eigen::Index i) -> const Silhouette& { return i < count ? *known[i] : query; };
  // Centring the squared distances on both sides gives the Gram matrix of the centred silhouettes.
  Eigen::MatrixXd gram(count + 1, count + 1);
  for (Eigen::Index i = 0; i <= count; ++i) {
    for (Eigen::Index j = 0; j <= i; ++j) {
      gram(i, j) = gram(j, i) = -0.5 * SquaredDistance(silhouette(i), silhouette(j)) / (255.0 * 255.0);
    }
  }
  gram.rowwise() -= gram.colwise().mean().eval();
  gram.colwise() -= gram.rowwise().mean().eval();
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(gram);
  const Eigen::Index components = std::max<Eigen::Index>(1, count - 1);
  Eigen::MatrixXd projections = solver.eigenvectors().rightCols(components);
  projections *= solver.eigenvalues().tail(components).cwiseMax(0).cwiseSqrt().asDiagonal();
  std::vector<double> distances(count);
  for (Eigen::Index i = 0; i < count; ++i) distances[i] = (projections.row(i) - projections.row(count)).norm();
  return distances;
}

Silhouette AverageSilhouette(std::span<const Silhouette* const> silhouettes) {
  Silhouette average{};
  for (size_t i = 0; i < average.size() && !silhouettes.empty(); ++i) {
    size_t sum = silhouettes.size() / 2;
    for (const Silhouette* silhouette : silhouettes) sum += (*silhouette)[i];
    average[i] = static_cast<uint8_t>(sum / silhouettes.size());
  }
  return average;
}

}  // namespace koalition
