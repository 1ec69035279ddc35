#include "common/places/ridge.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

namespace koalition {

Ridge FitRidge(const cv::Mat1f& kernel, const std::vector<int>& labels, int classes, const std::vector<int>& clips,
               const std::vector<float>& weights, float penalty) {
  const int count = kernel.rows;
  Eigen::MatrixXd matrix(count, count);
  std::map<int, std::vector<int>> members;
  for (int i = 0; i < count; ++i) {
    std::copy_n(kernel[i], count, matrix.col(i).data());
    matrix(i, i) += penalty / weights[i];
    members[clips[i]].push_back(i);
  }
  const Eigen::MatrixXd inverse = matrix.llt().solve(Eigen::MatrixXd::Identity(count, count));
  Eigen::MatrixXd coefficients = Eigen::MatrixXd::Zero(count, classes);
  for (int i = 0; i < count; ++i) coefficients.col(labels[i]) += inverse.col(i);

  Ridge ridge{cv::Mat1f(count, classes), cv::Mat1f(count, classes)};
  for (const auto& [clip, rows] : members) {
    const Eigen::MatrixXd block = inverse(rows, rows);
    const Eigen::MatrixXd misses = block.llt().solve(Eigen::MatrixXd(coefficients(rows, Eigen::all)));
    for (int i = 0; i < rows.size(); ++i) {
      for (int c = 0; c < classes; ++c) {
        ridge.coefficients(rows[i], c) = static_cast<float>(coefficients(rows[i], c));
        ridge.held_out(rows[i], c) = static_cast<float>((labels[rows[i]] == c ? 1 : 0) - misses(i, c));
      }
    }
  }
  return ridge;
}

// Newton's method on one factor at a time. A prior keeps the factors finite when every example is right, and near a
// usual value when there are too few to tell.
std::vector<float> Calibrate(const std::vector<cv::Mat1f>& scores, const std::vector<int>& labels,
                             const std::vector<float>& weights) {
  constexpr double kPrior = 0.2;
  const double usual = 5.0 / static_cast<double>(scores.size());
  std::vector<float> factors(scores.size(), 0);
  cv::Mat1f log_odds(scores[0].size(), 0.0F);
  for (size_t step = 0; step < 20 * scores.size(); ++step) {
    const cv::Mat1f& own = scores[step % scores.size()];
    float& factor = factors[step % scores.size()];
    double slope = kPrior * (usual - factor);
    double curvature = kPrior;
    for (int i = 0; i < own.rows; ++i) {
      const float most = *std::max_element(log_odds[i], log_odds[i] + own.cols);
      cv::Vec3d moments;
      for (int c = 0; c < own.cols; ++c)
        moments += cv::Vec3d(1, own(i, c), own(i, c) * own(i, c)) * std::exp(log_odds(i, c) - most);
      const double mean = moments[1] / moments[0];
      slope += weights[i] * (own(i, labels[i]) - mean);
      curvature += weights[i] * (moments[2] / moments[0] - mean * mean);
    }
    const auto change = static_cast<float>(std::max<double>(-factor, std::clamp(slope / curvature, -2.0, 2.0)));
    factor += change;
    log_odds += own * change;
  }
  return factors;
}

}  // namespace koalition
