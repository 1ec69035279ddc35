#include "common/landmarks/feature_search.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <opencv2/imgproc.hpp>
#include <span>
#include <vector>

#include "common/vision/float_vectors.h"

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

cv::Mat1f Roots(const Keypoints& keypoints) {
  cv::Mat1f roots(static_cast<int>(keypoints.size()), kRowBytes);
  for (int i = 0; i < roots.rows; ++i) {
    const std::span<const uint8_t> values = keypoints.descriptor(i);
    const float scale = 512 * 512 / std::accumulate(values.begin(), values.end(), 1.0F);
    std::ranges::transform(values, roots[i], [&](float value) { return std::sqrt(scale * value); });
  }
  return roots;
}

}  // namespace

FeatureIndex::FeatureIndex(const std::vector<LandmarkView>& views) : mean_(1, kRowBytes, 0.0F) {
  cv::Mat1f products(kRowBytes, kRowBytes, 0.0F);
  double count = 1e-6;
  for (const LandmarkView& view : views) {
    const cv::Mat1f roots = Roots(view.keypoints);
    if (roots.empty()) continue;
    products += Multiply(roots.t(), roots);
    mean_ += Multiply(cv::Mat1f(1, roots.rows, 1.0F), roots);
    count += roots.rows;
  }
  mean_ /= count;
  cv::Mat1f variances;
  cv::eigen(products / count - Multiply(mean_.t(), mean_), variances, axes_);
  axes_ = axes_.rowRange(0, kComponents).t() / 2;  // So that they fit in a byte.
  for (const LandmarkView& view : views) views_.push_back(Prepare(view.keypoints));
}

FeatureIndex::Rows FeatureIndex::Prepare(const Keypoints& keypoints) const {
  Rows rows{std::vector<uint8_t>(keypoints.descriptors.size()), std::vector<uint8_t>(keypoints.descriptors.size())};
  const cv::Mat1f roots = Roots(keypoints);
  if (roots.empty()) return rows;
  roots.convertTo(cv::Mat(roots.size(), CV_8U, rows.roots.data()), CV_8U);
  Multiply(roots - cv::repeat(mean_, roots.rows, 1), axes_)
      .convertTo(cv::Mat(roots.rows, kComponents, CV_8U, rows.components.data(), kRowBytes), CV_8U, 1, 128);
  return rows;
}

FeatureSearch::FeatureSearch(const cv::Mat& picture, double scale, const FeatureIndex& index)
    : size_(cvCeil(picture.cols * scale), cvCeil(picture.rows * scale)),
      keypoints_(DetectKeypoints(Scaled(picture, size_), {}, kMaxKeypoints)),
      rows_(index.Prepare(keypoints_)),
      search_(rows_.components, FeatureIndex::kComponents),
      to_picture_(Scaling(size_, picture.size())) {}

void FeatureSearch::Propose(const LandmarkView& view, const FeatureIndex::Rows& known,
                            std::vector<Sight>& guesses) const {
  std::vector<Pair> pairs;
  const std::vector<Neighbours> nearest = search_.Scan(known.components);
  for (size_t i = 0; i < nearest.size(); ++i) {
    if (nearest[i].first > kMaxDistance / 4) continue;
    const auto row = [](const FeatureIndex::Rows& rows, size_t index) {
      return std::span(rows.roots).subspan(index * kRowBytes, kRowBytes);
    };
    const int distance = SquaredDistance(row(rows_, i), row(known, nearest[i].index));
    if (distance > kMaxDistance) continue;
    const cv::Point2f axis = keypoints_.axes[i];
    pairs.push_back({view.keypoints.points[nearest[i].index], keypoints_.points[i],
                     cv::Matx22f(axis.x, -axis.y, axis.y, axis.x) * view.frames[nearest[i].index], distance});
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
