#include "common/vision/ground.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "common/vision/difference.h"

namespace koalition {
namespace {

cv::Vec<float, 6> Terms(cv::Point2f at) {
  const float x = 2 * at.x - 1;
  const float y = 2 * at.y - 1;
  return {1, x, y, x * x, x * y, y * y};
}

float Largest(const cv::Vec3f& value) { return std::max({std::abs(value[0]), std::abs(value[1]), std::abs(value[2])}); }

}  // namespace

SmoothField::SmoothField(const std::vector<Sample>& samples, float tolerance) {
  if (samples.empty()) return;
  std::vector<float> values(samples.size());
  for (int channel = 0; channel < 3; ++channel) {
    std::ranges::transform(samples, values.begin(), [&](const Sample& sample) { return sample.value[channel]; });
    std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
    weights_(0, channel) = values[values.size() / 2];
  }
  for (const float slack : {4.0F, 2.0F, 1.0F, 1.0F}) {
    // The small ridge holds the terms that the samples leave open at zero.
    auto normal = cv::Matx<float, 6, 6>::diag({1e-6F, 0.05F, 0.05F, 0.3F, 0.3F, 0.3F});
    cv::Matx<float, 6, 3> moments;
    int explained = 0;
    for (const Sample& sample : samples) {
      if (Largest(sample.value - At(sample.at)) > slack * tolerance) continue;
      const cv::Vec<float, 6> terms = Terms(sample.at);
      normal += terms * terms.t();
      moments += terms * sample.value.t();
      ++explained;
    }
    support_ = static_cast<double>(explained) / static_cast<double>(samples.size());
    if (explained == 0) return;
    weights_ = normal.solve(moments, cv::DECOMP_CHOLESKY);
  }
}

cv::Vec3f SmoothField::At(cv::Point2f at) const { return weights_.t() * Terms(at); }

cv::Mat SmoothField::Render(cv::Size size) const {
  constexpr int kCells = 24;
  cv::Mat field(kCells, kCells, CV_32FC3);
  for (int y = 0; y < kCells; ++y) {
    for (int x = 0; x < kCells; ++x)
      field.at<cv::Vec3f>(y, x) = At(cv::Point2f(cv::Point2d(x + 0.5, y + 0.5) / kCells));
  }
  cv::resize(field, field, size);
  return field;
}

std::optional<cv::Mat> PlainGround(const cv::Mat& image) {
  constexpr float kToleranceLevels = 6;
  constexpr int kSteps = 20;
  if (std::min(image.cols, image.rows) < 8) return std::nullopt;
  const auto sample = [&](int column, int row) -> SmoothField::Sample {
    const cv::Point2f at(static_cast<float>(column) / kSteps, static_cast<float>(row) / kSteps);
    const cv::Rect cell(column * (image.cols - 3) / kSteps, row * (image.rows - 3) / kSteps, 3, 3);
    cv::Vec3f sum;
    for (int i = 0; i < 9; ++i) sum += cv::Vec3f(image.at<cv::Vec3b>(cell.y + i / 3, cell.x + i % 3));
    return {at, sum / 9};
  };
  std::vector<SmoothField::Sample> rim;
  for (int i = 0; i < kSteps; ++i) {
    rim.insert(rim.end(), {sample(i, 0), sample(kSteps, i), sample(kSteps - i, kSteps), sample(0, kSteps - i)});
  }
  const SmoothField ground(rim, kToleranceLevels);
  if (ground.support() < 0.85) return std::nullopt;
  cv::Mat picture;
  ground.Render(image.size()).convertTo(picture, CV_8U);
  return picture;
}

std::vector<Region> StandingOut(const cv::Mat& image) {
  constexpr int kEdgeLevels = 7;
  cv::Mat smooth;
  cv::GaussianBlur(image, smooth, {3, 3}, 0);
  const cv::Mat even = ~Morph(EdgeStrength(smooth) > kEdgeLevels, cv::MORPH_CLOSE, 5);
  cv::Mat rest(image.size(), CV_8U, cv::Scalar(255));
  for (const Region& surface : FindRegions(even, image.size().area() / 12)) {
    if (surface.cut_by_edge) rest(surface.box).setTo(0, surface.mask);
  }
  // Opening removes the lines between surfaces; the edge detector widened everything by a pixel.
  rest = Morph(Morph(rest, cv::MORPH_OPEN, 11), cv::MORPH_ERODE, 3);
  std::vector<Region> regions = FindRegions(rest, MinObjectArea(image.size()));
  std::erase_if(regions, [](const Region& region) { return region.cut_by_edge || Solidity(region) < 0.8; });
  return regions;
}

}  // namespace koalition
