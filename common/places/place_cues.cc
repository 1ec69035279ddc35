#include "common/places/place_cues.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>
#include <string>
#include <vector>

#include "common/places/object_graph.h"
#include "common/vision/image_io.h"

namespace koalition {

namespace {

// The square roots of the shares, which have length 1.
cv::Mat1f Roots(const cv::Mat1f& counts) {
  cv::Mat1f roots;
  cv::sqrt(counts.reshape(1, 1) / std::max(1.0, cv::sum(counts)[0]), roots);
  return roots;
}

int Bin(float value, float reach, int bins) {
  return std::clamp(cvFloor((value / reach + 1) / 2 * static_cast<float>(bins)), 0, bins - 1);
}

cv::Mat1f Colours(const cv::Mat& picture) {
  cv::Mat small;
  cv::resize(picture, small, {80, 48}, 0, 0, cv::INTER_AREA);
  small.convertTo(small, CV_32F, 1, 4);
  cv::log(small, small);
  cv::transform(small, small, cv::Matx33f(0, -1, 1, -1, 0.5, 0.5, 0.333, 0.333, 0.333));
  std::vector<cv::Mat1f> channels;
  cv::split(small, channels);
  for (cv::Mat1f& channel : channels) {
    std::vector<float> values(channel.begin(), channel.end());
    std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
    channel -= values[values.size() / 2];
  }
  cv::Mat1f counts(3, kColourSize / 3, 0.0F);
  for (int i = 0; i < 80 * 48; ++i)
    ++counts(i / (80 * 16),
             (Bin(channels[0](i), 0.2F, 5) * 5 + Bin(channels[1](i), 0.35F, 5)) * 6 + Bin(channels[2](i), 1.2F, 6));
  return Roots(counts);
}

}  // namespace

cv::Mat1f AppearanceCue(const Sample& sample, const FisherEncoder& encoder) {
  cv::Mat1f row;
  if (!IsBlank(sample.picture)) cv::hconcat(encoder.Encode(Grey(sample.picture)), 0.3 * Colours(sample.picture), row);
  return row;
}

cv::Mat1f DepthCue(const Sample& sample) {
  if (sample.depth.empty()) return {};
  cv::Mat_<uint16_t> small;
  cv::resize(sample.depth, small, {41, 31}, 0, 0, cv::INTER_NEAREST);
  cv::Mat1f counts(6, kDepthSize / 6, 0.0F);
  const auto level = [&](int y, int x) { return std::log(static_cast<float>(small(y, x) + 1) / 2000); };
  for (int y = 0; y < 30; ++y) {
    for (int x = 0; x < 40; ++x) {
      float* band = counts[y / 5];
      ++band[small(y, x) == 0 ? 0 : 1 + Bin(level(y, x), 1.6F, 14)];
      if (small(y, x) == 0 || small(y, x + 1) == 0 || small(y + 1, x) == 0) continue;
      const float across = std::sqrt(std::abs(level(y, x + 1) - level(y, x)));
      ++band[15 + std::min(4, static_cast<int>(across * 12)) * 5 + Bin(level(y + 1, x) - level(y, x), 0.08F, 5)];
    }
  }
  return Roots(counts);
}

cv::Mat1f ObjectsCue(const Sample& sample, const std::vector<std::string>& vocabulary) {
  cv::Mat1f row = CountObjects(sample, vocabulary);
  for (float& count : row) count = std::log1p(count);
  return row;
}

cv::Mat1f BehaviourCue(const Sample& sample) {
  cv::Mat1f row;
  if (!sample.behaviours.empty()) cv::hconcat(Roots(cv::Mat1f(sample.behaviours)), Roots(cv::Mat1f(sample.lines)), row);
  return row;
}

}  // namespace koalition
