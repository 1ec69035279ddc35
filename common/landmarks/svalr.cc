#include "common/landmarks/svalr.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <opencv2/imgproc.hpp>
#include <vector>

#include "common/vision/float_vectors.h"
#include "common/vision/image_io.h"
#include "common/vision/region.h"

namespace koalition {

namespace {

constexpr int kSide = 50;
constexpr float kGain = 1;
constexpr float kFoundFrom = 0.8F;

cv::Mat1f Prewitt(const cv::Mat& grey, cv::Size size) {
  cv::Mat small;
  cv::resize(grey, small, size, 0, 0, size.width < grey.cols ? cv::INTER_AREA : cv::INTER_LINEAR);
  cv::Mat across;
  cv::Mat down;
  cv::sepFilter2D(small, across, CV_32F, cv::Matx13f(-1, 0, 1), cv::Matx13f(1, 1, 1));
  cv::sepFilter2D(small, down, CV_32F, cv::Matx13f(1, 1, 1), cv::Matx13f(-1, 0, 1));
  cv::Mat1f edges;
  cv::magnitude(across, down, edges);
  return edges;
}

cv::Mat1i CountSignificant(const cv::Mat1f& edges, float significance) {
  cv::Mat1i sums;
  cv::integral((edges > significance) & 1, sums);
  return sums;
}

int CountIn(const cv::Mat1i& sums, const cv::Rect& box) {
  return sums(box.br()) + sums(box.tl()) - sums(box.y, box.br().x) - sums(box.br().y, box.x);
}

}  // namespace

// The paper does not say how to choose the unique regions. These are the eight densest that lie apart from each other.
Svalr::Svalr(const LandmarkView& view) : view_(&view), memory_(Prewitt(Grey(view.cutout.picture), {kSide, kSide})) {
  significance_ = 0.2F * static_cast<float>(cv::norm(memory_, cv::NORM_INF));
  const cv::Mat1i counts = CountSignificant(memory_, significance_);
  const cv::Rect whole(0, 0, kSide, kSide);
  cv::Mat1f density;
  cv::boxFilter(memory_, density, -1, {6, 6}, {0, 0}, false, cv::BORDER_CONSTANT);
  for (int i = 0; i < 8; ++i) {
    cv::Point at;
    cv::minMaxLoc(density, nullptr, nullptr, nullptr, &at);
    const cv::Rect region = cv::Rect(at, cv::Size(6, 6)) & whole;
    signature_.emplace_back(Grown(region, 1) & whole, CountIn(counts, region));
    density(Grown(region, 7) & whole) = 0;
  }
  signature_.emplace_back(whole, CountIn(counts, whole) / 2);

  std::vector<float> values(memory_.begin(), memory_.end());
  std::ranges::sort(values);
  gain_ = cv::Mat1f::ones(kSide, kSide);
  gain_.setTo(1 + kGain, memory_ > values[values.size() * 4 / 5]);
  cv::normalize(memory_, memory_);
}

bool Svalr::Attracts(const cv::Mat1i& significant, cv::Point corner) const {
  return std::ranges::all_of(
      signature_, [&](const auto& part) { return CountIn(significant, part.first + corner) >= part.second; });
}

// The shift and the threshold are one step here: what is under the least significant edge becomes zero.
float Svalr::Match(const cv::Mat1f& edges, cv::Point corner) const {
  std::array<float, kSide * kSide> excited;
  for (int y = 0; y < kSide; ++y) {
    const float* seen = edges[corner.y + y] + corner.x;
    const float* gain = gain_[y];
    for (int x = 0; x < kSide; ++x) excited[y * kSide + x] = std::max(0.0F, seen[x] * gain[x] - significance_ / 2);
  }
  return Dot(excited, {memory_[0], excited.size()}) / std::sqrt(Dot(excited, excited) + 1);
}

void Svalr::Find(const cv::Mat& grey, bool pre_attention, std::vector<Sight>& sights) const {
  const cv::Size own = view_->cutout.mask.size();
  std::vector<Sight> found;
  for (int step = -8; step <= 8; ++step) {
    for (const double squash : {1.0, 0.88}) {
      const cv::Size2d window = cv::Size2d(own.width * squash, own.height) *
                                (std::exp2(step / 8.0) * view_->taught_pixels / std::max(own.width, own.height));
      const cv::Size size(cvRound(grey.cols * kSide / window.width), cvRound(grey.rows * kSide / window.height));
      if (std::min(size.width, size.height) < kSide || size.area() > 4'000'000) continue;
      const cv::Mat1f edges = Prewitt(grey, size);
      const cv::Mat1i significant = CountSignificant(edges, significance_);
      for (int y = 0; y + kSide <= size.height; ++y) {
        for (int x = 0; x + kSide <= size.width; ++x) {
          const float cosine = !pre_attention || Attracts(significant, {x, y}) ? Match(edges, {x, y}) : 0;
          if (cosine >= kFoundFrom)
            found.push_back(
                {view_, Scaling(size, grey.size()) * Shift({1.0 * x, 1.0 * y}) * Scaling(own, {kSide, kSide}), cosine});
        }
      }
    }
  }
  KeepBest(found, 16);
  sights.insert(sights.end(), found.begin(), found.end());
}

}  // namespace koalition
