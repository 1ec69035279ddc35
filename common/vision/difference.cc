#include "common/vision/difference.h"

#include <algorithm>
#include <array>
#include <opencv2/imgproc.hpp>

#include "common/vision/region.h"

namespace koalition {
namespace {

constexpr int kMinThreshold = 8;  // In grey levels.

cv::Mat LargestChannel(const cv::Mat& image) {
  cv::Mat planes[3];
  cv::split(image, planes);
  cv::max(planes[0], planes[1], planes[0]);
  cv::max(planes[0], planes[2], planes[0]);
  return planes[0];
}

cv::Mat Smooth(const cv::Mat& image) {
  cv::Mat smooth;
  cv::GaussianBlur(image, smooth, {3, 3}, 0);
  return smooth;
}

// The lower quartile is noise even when an object fills most of the picture.
int Threshold(const cv::Mat& difference) {
  std::array<int, 256> counts{};
  int total = 0;
  for (int y = 0; y < difference.rows; y += 4) {
    for (int x = 0; x < difference.cols; x += 4, ++total) ++counts[difference.at<uchar>(y, x)];
  }
  int quartile = 0;
  for (int below = counts[0]; below < total / 4;) below += counts[++quartile];
  return std::max(kMinThreshold, 3 + 3 * quartile);
}

// A shadow dims all channels alike, keeps the ground's texture, and fades at its rim. A grey object before a paler
// ground also dims all channels alike, but has a sharp rim and hides the texture.
cv::Mat Shadows(const cv::Mat& image, const cv::Mat& expected, const cv::Mat& changed) {
  constexpr float kDarkest = 0.4F;
  constexpr float kMaxTint = 0.07F;
  cv::Mat dimmed(image.size(), CV_8U);
  cv::Mat ratio(image.size(), CV_8U);  // 200 is unchanged.
  for (int y = 0; y < image.rows; ++y) {
    const uchar* now = image.ptr(y);
    const uchar* before = expected.ptr(y);
    uchar* dim = dimmed.ptr(y);
    uchar* out = ratio.ptr(y);
    for (int x = 0, end = image.cols; x < end; ++x) {
      const auto channel = [&](int c) {
        return static_cast<float>(now[3 * x + c] + 4) / static_cast<float>(before[3 * x + c] + 4);
      };
      const float high = std::max(std::max(channel(0), channel(1)), channel(2));
      const float low = std::min(std::min(channel(0), channel(1)), channel(2));
      dim[x] = static_cast<int>(low > kDarkest) & static_cast<int>(high < 1) & static_cast<int>(high - low < kMaxTint)
                   ? 255
                   : 0;
      out[x] = static_cast<uchar>(std::min(255.0F, 100 * (high + low)));
    }
  }
  dimmed &= changed;
  if (cv::countNonZero(dimmed) < 50) return cv::Mat::zeros(image.size(), CV_8U);

  const cv::Mat ratio_edges = Morph(ratio, cv::MORPH_GRADIENT, 3);
  const cv::Mat ground_edges = EdgeStrength(expected);
  const cv::Mat outside = Morph(~changed, cv::MORPH_DILATE, 3);
  cv::Mat shadows = cv::Mat::zeros(image.size(), CV_8U);
  for (const Region& patch : FindRegions(Morph(dimmed, cv::MORPH_OPEN, 3), 30)) {
    const cv::Mat rim = Morph(outside(patch.box), cv::MORPH_DILATE, 3) & patch.mask;
    const int rim_length = cv::countNonZero(rim);
    if (rim_length < 10) continue;
    const cv::Mat steps = ratio_edges(patch.box);
    const double depth = 200 - cv::mean(ratio(patch.box), patch.mask)[0];
    const bool soft = cv::mean(steps, rim)[0] < std::max(0.33 * depth, 9.0);
    const cv::Mat textured = (ground_edges(patch.box) > 16) & Morph(patch.mask, cv::MORPH_ERODE, 7);
    const int textured_area = cv::countNonZero(textured);
    const bool sheer = textured_area > 20 && cv::countNonZero((steps < 8) & textured) > 0.7 * textured_area;
    if (sheer || (soft && (textured_area <= 20 || depth < 40))) shadows(patch.box) |= patch.mask;
  }
  return Morph(shadows, cv::MORPH_DILATE, 3);
}

// Fills the holes where an object happens to match the background, and leaves those that are really see-through.
void FillFalseHoles(const cv::Mat& difference, int threshold, cv::Mat& foreground) {
  cv::Mat holes;
  cv::copyMakeBorder(~foreground, holes, 1, 1, 1, 1, cv::BORDER_CONSTANT, 255);
  cv::floodFill(holes, {0, 0}, 0);
  const int small = cv::countNonZero(foreground) / 100;
  for (const Region& hole : FindRegions(holes(cv::Rect({1, 1}, foreground.size())), 1)) {
    const bool matches =
        hole.area > small && cv::mean(difference(hole.box), Morph(hole.mask, cv::MORPH_ERODE, 5))[0] < 0.42 * threshold;
    if (!matches) foreground(hole.box) |= hole.mask;
  }
}

}  // namespace

cv::Mat EdgeStrength(const cv::Mat& image) { return LargestChannel(Morph(image, cv::MORPH_GRADIENT, 3)); }

cv::Mat Foreground(const cv::Mat& image, const cv::Mat& expected, bool misaligned) {
  const cv::Mat now = Smooth(image);
  const cv::Mat before = Smooth(expected);
  cv::Mat difference;
  cv::absdiff(now, before, difference);
  difference = LargestChannel(difference);
  const int threshold = Threshold(difference);
  cv::Mat foreground = cv::Mat::zeros(image.size(), CV_8U);
  if (cv::countNonZero(difference > 2 * threshold) < 20) return foreground;

  // Compression and resampling err most at the background's own edges.
  cv::Mat excess;
  cv::addWeighted(difference, 1, EdgeStrength(before), misaligned ? -0.3 : -0.08, 0, excess);
  const cv::Mat strong = Morph(excess > 2 * threshold, cv::MORPH_ERODE, 3);
  const cv::Mat changed = ConnectedTo(Morph(excess > threshold, cv::MORPH_OPEN, 3), strong);
  cv::Rect box = cv::boundingRect(changed);
  if (box.empty()) return foreground;
  box = Grown(box, 6) & cv::Rect({}, image.size());

  cv::Mat part = changed(box) & ~Shadows(now(box), before(box), changed(box));
  part = Morph(part, cv::MORPH_CLOSE, 5);
  FillFalseHoles(difference(box), threshold, part);
  // Blur spreads an edge outwards. The true outline is where the difference has fallen to about half.
  const cv::Mat halo = difference(box) < 0.4 * Morph(difference(box), cv::MORPH_DILATE, 5);
  const cv::Mat trimmed = part & (~halo | Morph(part, cv::MORPH_ERODE, 5));
  Morph(trimmed, cv::MORPH_CLOSE, 3).copyTo(foreground(box));
  return foreground;
}

}  // namespace koalition
