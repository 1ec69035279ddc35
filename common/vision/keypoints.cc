#include "common/vision/keypoints.h"

#include <algorithm>
#include <numeric>
#include <opencv2/calib3d.hpp>
#include <opencv2/features2d.hpp>
#include <set>

namespace koalition {
namespace {

constexpr float kStepsPerPixel = 8;

uint8_t Root(uint8_t value) { return static_cast<uint8_t>(std::min(15, cvRound(std::sqrt(value)))); }

bool IsPlausible(const cv::Matx33d& homography) {
  const cv::Matx22d linear = homography.get_minor<2, 2>(0, 0);
  cv::Vec2d stretch;
  cv::SVD::compute(linear, stretch);
  return cv::determinant(linear) > 0 && stretch[0] < 4 * stretch[1] && stretch[1] > 0.1;
}

}  // namespace

void Keypoints::Append(cv::Point2f point, std::span<const uint8_t> descriptor) {
  points.push_back(point);
  descriptors.insert(descriptors.end(), descriptor.begin(), descriptor.end());
}

Keypoints DetectKeypoints(const cv::Mat& image, const cv::Mat& mask, int max_count) {
  Keypoints result;
  if (max_count == 0 || std::min(image.cols, image.rows) < 8) return result;
  std::vector<cv::KeyPoint> found;
  cv::Mat descriptors;
  // OpenCV applies its own limit before the mask, so leave it room.
  cv::SIFT::create(mask.empty() ? max_count : 2 * max_count, 3, 0.03, 10, 1.6, CV_8U)
      ->detectAndCompute(image, mask, found, descriptors);
  std::vector<int> order(found.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int i) { return found[i].response; });
  order.resize(std::min<size_t>(order.size(), max_count));
  for (const int i : order) {
    result.Append(found[i].pt, {descriptors.ptr(i), kRowBytes});
    const auto angle = static_cast<float>(found[i].angle * CV_PI / 180);
    result.axes.push_back(cv::Point2f(std::cos(angle), std::sin(angle)) * found[i].size);
  }
  static const cv::Mat1b squares = [] {
    cv::Mat1b table(1, 256);
    for (int value = 0; value < 256; ++value) table(value) = Root(value) * Root(value);
    return table;
  }();
  for (uint8_t& value : result.descriptors) value = squares(value);
  return result;
}

std::string PackKeypoints(const Keypoints& keypoints) {
  std::string packed;
  for (size_t i = 0; i < keypoints.size(); ++i) {
    for (const float coordinate : {keypoints.points[i].x, keypoints.points[i].y}) {
      const auto steps = cv::saturate_cast<uint16_t>(coordinate * kStepsPerPixel);
      packed += {static_cast<char>(steps), static_cast<char>(steps >> 8)};
    }
    const std::span<const uint8_t> values = keypoints.descriptor(i);
    for (int k = 0; k < kRowBytes; k += 2) packed += static_cast<char>(Root(values[k]) | Root(values[k + 1]) << 4);
  }
  return packed;
}

Keypoints UnpackKeypoints(const std::string& packed) {
  Keypoints keypoints;
  for (size_t start = 0; start + kPackedKeypointBytes <= packed.size(); start += kPackedKeypointBytes) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(&packed[start]);
    keypoints.points.push_back(cv::Point2f(cv::Point(bytes[0] | bytes[1] << 8, bytes[2] | bytes[3] << 8)) /
                               kStepsPerPixel);
    for (size_t k = 4; k < kPackedKeypointBytes; ++k) {
      for (const int root : {bytes[k] & 15, bytes[k] >> 4}) keypoints.descriptors.push_back(root * root);
    }
  }
  return keypoints;
}

std::vector<DescriptorCode> Codes(const Keypoints& keypoints) {
  std::vector<DescriptorCode> codes(keypoints.size());
  for (size_t i = 0; i < codes.size(); ++i) {
    const std::span<const uint8_t> values = keypoints.descriptor(i);
    std::array<uint8_t, 256> counts{};
    for (const uint8_t value : values) ++counts[value];
    int median = 0;
    for (int below = counts[0]; below < kRowBytes / 2;) below += counts[++median];
    for (int k = 0; k < kRowBytes; ++k) codes[i][k / 64] |= uint64_t{values[k] > median} << k % 64;
  }
  return codes;
}

std::vector<Match> RatioMatches(const NearestSearch& queries, const Keypoints& known, double ratio) {
  std::vector<Match> matches;
  if (known.size() < 2) return matches;
  const std::vector<Neighbours> nearest = queries.Scan(known.descriptors);
  for (int i = 0; i < nearest.size(); ++i) {
    if (nearest[i].first < ratio * ratio * nearest[i].second) matches.push_back({i, nearest[i].index});
  }
  return matches;
}

std::optional<Placement> Place(const Keypoints& query, const Keypoints& known, const std::vector<Match>& matches,
                               double tolerance_pixels, bool perspective) {
  if (matches.size() < (perspective ? 6 : 4)) return std::nullopt;
  std::vector<cv::Point2f> from;
  std::vector<cv::Point2f> to;
  for (const Match& match : matches) {
    from.push_back(known.points[match.known]);
    to.push_back(query.points[match.query]);
  }
  std::vector<uchar> agrees;
  const cv::Mat map = perspective ? cv::findHomography(from, to, cv::RANSAC, tolerance_pixels, agrees, 1000)
                                  : cv::estimateAffine2D(from, to, agrees, cv::RANSAC, tolerance_pixels, 200, 0.99, 0);
  if (map.empty()) return std::nullopt;
  Placement placement{.homography = cv::Matx33d::eye()};
  std::copy_n(map.ptr<double>(), map.total(), placement.homography.val);
  if (!IsPlausible(placement.homography)) return std::nullopt;
  // SIFT repeats a point for each of its orientations, and many queries may choose one known point.
  std::set<std::pair<int, int>> distinct_from;
  std::set<std::pair<int, int>> distinct_to;
  for (size_t i = 0; i < agrees.size(); ++i) {
    if (agrees[i] == 0) continue;
    distinct_from.emplace(cvRound(from[i].x), cvRound(from[i].y));
    distinct_to.emplace(cvRound(to[i].x), cvRound(to[i].y));
  }
  placement.inliers = static_cast<int>(std::min(distinct_from.size(), distinct_to.size()));
  return placement;
}

}  // namespace koalition
