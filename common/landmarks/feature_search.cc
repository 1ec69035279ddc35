#include "common/landmarks/feature_search.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <opencv2/imgproc.hpp>
#include <span>
#include <vector>

namespace koalition {

namespace {

constexpr int kMaxKeypoints = 1500;
constexpr int kMaxDistance = 250 * 250;  // A descriptor's length is 512.
constexpr size_t kMaxSeeds = 40;

struct Pair {
  cv::Point2f from;
  cv::Point2f to;
  cv::Matx22f linear;  // The map from the landmark to the scene, by these two features alone.
  int distance;
};

struct Affine {
  cv::Matx22f linear;
  cv::Point2f from;
  cv::Point2f to;

  // The farther from where the map was measured, the more it may be off.
  bool Fits(const Pair& pair, float slack) const {
    const cv::Point2f reach = linear * (pair.from - from);
    const cv::Point2f miss = reach - (pair.to - to);
    if (miss.dot(miss) > 9 + slack * slack * reach.dot(reach)) return false;
    return cv::norm(pair.linear - linear, cv::NORM_L2SQR) < 0.3 * cv::norm(linear, cv::NORM_L2SQR);
  }
};

// Least squares. The features' own shapes count too, so that matches in a line still give a sound map.
Affine Fit(const std::vector<Pair>& pairs) {
  constexpr float kShapeWeight = 25;
  Affine affine{cv::Matx22f::zeros()};
  for (const Pair& pair : pairs)
    affine.from += pair.from / static_cast<float>(pairs.size()),
        affine.to += pair.to / static_cast<float>(pairs.size());
  cv::Matx22f spread = cv::Matx22f::zeros();
  for (const Pair& pair : pairs) {
    const cv::Vec2f from = pair.from - affine.from;
    spread += from * from.t() + kShapeWeight * cv::Matx22f::eye();
    affine.linear += cv::Vec2f(pair.to - affine.to) * from.t() + kShapeWeight * pair.linear;
  }
  affine.linear = affine.linear * spread.inv();
  return affine;
}

// SIFT repeats a point for each of its orientations.
int CountPoints(const std::vector<Pair>& pairs) {
  int count = 0;
  for (auto pair = pairs.begin(); pair != pairs.end(); ++pair)
    count +=
        std::none_of(pairs.begin(), pair, [&](const Pair& other) { return cv::norm(other.to - pair->to) < 2; }) ? 1 : 0;
  return count;
}

cv::Mat Scaled(const cv::Mat& picture, cv::Size size) {
  cv::Mat scaled;
  cv::resize(picture, scaled, size, 0, 0, cv::INTER_AREA);
  return scaled;
}

}  // namespace

FeatureSearch::FeatureSearch(const cv::Mat& picture, double scale)
    : size_(cvCeil(picture.cols * scale), cvCeil(picture.rows * scale)),
      keypoints_(DetectKeypoints(Scaled(picture, size_), {}, kMaxKeypoints)),
      search_(Roots(keypoints_)),
      to_picture_(Scaling(size_, picture.size())) {}

std::vector<uint8_t> FeatureSearch::Roots(const Keypoints& keypoints) {
  std::vector<uint8_t> roots;
  roots.reserve(keypoints.descriptors.size());
  for (size_t i = 0; i < keypoints.size(); ++i) {
    const std::span<const uint8_t> values = keypoints.descriptor(i);
    const float scale = 512 * 512 / std::accumulate(values.begin(), values.end(), 1.0F);
    for (const uint8_t value : values)
      roots.push_back(cv::saturate_cast<uint8_t>(std::sqrt(scale * static_cast<float>(value))));
  }
  return roots;
}

void FeatureSearch::Propose(const LandmarkView& view, const std::vector<uint8_t>& roots,
                            std::vector<Sight>& guesses) const {
  std::vector<Pair> pairs;
  const std::vector<Neighbours> nearest = search_.Scan(roots);
  for (size_t i = 0; i < nearest.size(); ++i) {
    if (nearest[i].first > kMaxDistance) continue;
    const cv::Point2f axis = keypoints_.axes[i];
    pairs.push_back({view.keypoints.points[nearest[i].index], keypoints_.points[i],
                     cv::Matx22f(axis.x, -axis.y, axis.y, axis.x) * view.frames[nearest[i].index], nearest[i].first});
  }
  std::ranges::sort(pairs, {}, &Pair::distance);
  std::vector<Pair> agreeing;
  for (size_t seed = 0, tried = 0; seed < pairs.size() && tried < kMaxSeeds; ++tried) {
    Affine affine{pairs[seed].linear, pairs[seed].from, pairs[seed].to};
    for (const float slack : {0.3F, 0.18F, 0.12F, 0.12F}) {
      agreeing.clear();
      std::ranges::copy_if(pairs, std::back_inserter(agreeing),
                           [&](const Pair& pair) { return affine.Fits(pair, slack); });
      if (agreeing.size() < 3) break;
      affine = Fit(agreeing);
    }
    const int points = CountPoints(agreeing);
    if (points < 3) {
      ++seed;
      continue;
    }
    const cv::Matx22f& a = affine.linear;
    guesses.push_back({&view,
                       to_picture_ * Shift(affine.to) * cv::Matx33d(a(0, 0), a(0, 1), 0, a(1, 0), a(1, 1), 0, 0, 0, 1) *
                           Shift(-affine.from),
                       1.0 * points});
    std::erase_if(pairs, [&](const Pair& pair) { return affine.Fits(pair, 0.2F); });
    seed = 0;
  }
}

}  // namespace koalition
