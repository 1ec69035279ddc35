#include "common/landmarks/edge_search.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <opencv2/imgproc.hpp>
#include <utility>
#include <vector>

#include "common/vision/image_io.h"

namespace koalition {

namespace {

constexpr double kModelArea = 26 * 26;
constexpr size_t kMaxEdges = 63;  // Their support adds up in a byte.
constexpr float kFaintest = 45;

// Sobel's strength, and its direction in eighths of a turn.
std::pair<cv::Mat1f, cv::Mat1f> Gradients(const cv::Mat& grey) {
  cv::Mat across;
  cv::Mat down;
  cv::Sobel(grey, across, CV_32F, 1, 0);
  cv::Sobel(grey, down, CV_32F, 0, 1);
  cv::Mat1f strength;
  cv::Mat1f direction;
  cv::cartToPolar(across, down, strength, direction, true);
  return {strength, direction / 45};
}

}  // namespace

// It is a little narrower than the landmark, half way to how that looks from 30 degrees aside.
EdgeModel::EdgeModel(const Cutout& cutout) {
  const double scale = std::sqrt(kModelArea / static_cast<double>(cutout.mask.total()));
  size = {cvRound(cutout.mask.cols * scale * 0.95), cvRound(cutout.mask.rows * scale)};
  cv::Mat small;
  cv::resize(Grey(cutout.picture), small, size, 0, 0, cv::INTER_AREA);
  const auto [strength, direction] = Gradients(small);
  std::vector<cv::Point> points;
  cv::findNonZero(strength > std::max<double>(kFaintest, 0.3 * cv::norm(strength, cv::NORM_INF)), points);
  std::ranges::stable_sort(points, std::greater(), [&strength = strength](cv::Point at) { return strength(at); });
  for (const cv::Point at : points) {
    const auto near = [&](const auto& edge) { return cv::norm(edge.first - at) < 2; };
    if (edges.size() < kMaxEdges && std::ranges::none_of(edges, near))
      edges.emplace_back(at, cvRound(direction(at)) % 8);
  }
}

EdgeSearch::EdgeSearch(const cv::Mat& grey) {
  cv::Mat small = Shrink(grey, 480);
  const cv::Mat largest = small;
  for (cv::Size2d size = small.size(); std::min(size.width, size.height) >= 16; size /= 1.14) {
    cv::resize(largest, small = cv::Mat(), cv::Size(size), 0, 0, cv::INTER_AREA);
    const auto [strength, direction] = Gradients(small);
    Size& added = sizes_.emplace_back(Size{Scaling(small.size(), grey.size())});
    for (cv::Mat1b& support : added.support) support = cv::Mat1b::zeros(small.size());
    for (int i = 0; i < small.total(); ++i) {
      if (strength(i) < kFaintest) continue;
      const int bin = static_cast<int>(direction(i));
      const float part = direction(i) - static_cast<float>(bin);
      added.support[bin % 8](i) = part < 0.55F ? 4 : part < 0.8F ? 2 : 0;
      added.support[(bin + 1) % 8](i) = part > 0.45F ? 4 : part > 0.2F ? 2 : 0;
    }
    for (cv::Mat1b& support : added.support) support = cv::max(support, Morph(support, cv::MORPH_DILATE, 3) * 0.75);
  }
}

void EdgeSearch::Propose(const LandmarkView& view, const EdgeModel& model, std::vector<Sight>& guesses) const {
  constexpr double kLeastShare = 0.55;
  constexpr size_t kMaxGuesses = 7;
  const double most = 4.0 * static_cast<double>(model.edges.size());
  std::vector<Sight> found;
  for (const Size& size : sizes_) {
    const cv::Size places = size.support[0].size() - model.size + cv::Size(1, 1);
    if (places.empty() || model.edges.empty()) break;
    cv::Mat1b sums = cv::Mat1b::zeros(places);
    for (const auto& [at, direction] : model.edges) sums += size.support[direction](cv::Rect(at, places));
    for (size_t i = 0; i < 3; ++i) {
      double sum = 0;
      cv::Point at;
      cv::minMaxLoc(sums, nullptr, &sum, nullptr, &at);
      if (sum < kLeastShare * most) break;
      found.push_back({&view, size.to_picture * Shift(at) * Scaling(view.cutout.mask.size(), model.size), sum / most});
      sums(cv::Rect(at - cv::Point(model.size / 2), model.size) & cv::Rect({}, places)) = 0;
    }
  }
  KeepBest(found, kMaxGuesses, 1.5);
  guesses.insert(guesses.end(), found.begin(), found.end());
}

}  // namespace koalition
