#include "common/places/online_svm.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "common/vision/float_vectors.h"

namespace koalition {

cv::Mat1f ChiSquaredKernel(const cv::Mat1f& row, const cv::Mat1f& basis, float width) {
  cv::Mat1f kernel(1, basis.rows + 1, 1.0F);
  std::vector<float> differences(row.cols);
  std::vector<float> ratios(row.cols);
  const float* own = row[0];
  for (int b = 0; b < basis.rows; ++b) {
    const float* other = basis[b];
    for (int i = 0; i < row.cols; ++i) {
      differences[i] = own[i] - other[i];
      ratios[i] = differences[i] / (own[i] + other[i] + 1e-9F);
    }
    kernel(b) = std::exp(-Dot(differences, ratios) / width);
  }
  return kernel;
}

OnlineSvm::OnlineSvm(int classes, const Options& options) : options_(options), weights_(classes, {0}) {}

void OnlineSvm::Add(const cv::Mat1f& row, int label) {
  Stored sample{row.clone(), label, {1}, std::vector<float>(weights_.size())};
  const cv::Mat1f kernel = ChiSquaredKernel(row, basis_, options_.width);
  float remainder = 1;
  for (int b = 0; b < basis_.rows; ++b) {
    const float coordinate =
        (kernel(b) - Dot(std::span(sample.coordinates).subspan(1), cholesky_[b])) / cholesky_[b][b];
    sample.coordinates.push_back(coordinate);
    remainder -= coordinate * coordinate;
  }
  if (stored_.size() >= options_.max_stored) {
    const auto forgotten = stored_.begin() + basis_.rows + random_.Below(stored_.size() - basis_.rows);
    for (int c = 0; c < weights_.size(); ++c) SetDual(*forgotten, c, 0);
    std::swap(*forgotten, stored_.back());
    stored_.pop_back();
  }
  stored_.push_back(sample);
  if (remainder > options_.novelty && basis_.rows < std::min(options_.max_basis, options_.max_stored - 1))
    Widen(sample, remainder);
  Improve(stored_.back());
  for (int step = 0; step < 4; ++step) Improve(stored_[random_.Below(stored_.size())]);
}

// The samples of the basis come first among those stored, and are never forgotten.
void OnlineSvm::Widen(const Stored& added, float remainder) {
  for (std::vector<float>& weights : weights_) weights.push_back(0);
  const std::vector<float> own(added.coordinates.begin() + 1, added.coordinates.end());
  for (Stored& sample : stored_) {
    const float kernel = ChiSquaredKernel(sample.row, added.row, options_.width)(0);
    sample.coordinates.push_back((kernel - Dot(own, std::span(sample.coordinates).subspan(1))) / std::sqrt(remainder));
    for (size_t c = 0; c < weights_.size(); ++c) weights_[c].back() += sample.duals[c] * sample.coordinates.back();
  }
  cholesky_.emplace_back(own).push_back(std::sqrt(remainder));
  std::swap(stored_[basis_.rows], stored_.back());
  basis_.push_back(added.row);
}

void OnlineSvm::SetDual(Stored& sample, int label, float dual) {
  const float change = dual - std::exchange(sample.duals[label], dual);
  if (change == 0) return;
  for (size_t i = 0; i < sample.coordinates.size(); ++i) weights_[label][i] += change * sample.coordinates[i];
}

void OnlineSvm::Improve(Stored& sample) {
  const float curvature = Dot(sample.coordinates, sample.coordinates) + 1 / options_.cost;
  for (int c = 0; c < weights_.size(); ++c) {
    const float sign = c == sample.label ? 1 : -1;
    const float step = (sign - Dot(weights_[c], sample.coordinates) - sample.duals[c] / options_.cost) / curvature;
    SetDual(sample, c, sign * std::max(0.0F, sign * (sample.duals[c] + step)));
  }
}

cv::Mat1f OnlineSvm::Solve() {
  for (size_t step = 0; step < 30 * stored_.size(); ++step) Improve(stored_[random_.Below(stored_.size())]);
  cv::Mat1f solved(static_cast<int>(weights_.size()), basis_.rows + 1);
  for (int c = 0; c < solved.rows; ++c) {
    std::vector<float> rest(weights_[c].begin() + 1, weights_[c].end());
    for (int b = basis_.rows - 1; b >= 0; --b) {
      solved(c, b) = rest[b] / cholesky_[b][b];
      for (int i = 0; i < b; ++i) rest[i] -= solved(c, b) * cholesky_[b][i];
    }
    solved(c, basis_.rows) = weights_[c][0];
  }
  return solved;
}

}  // namespace koalition
