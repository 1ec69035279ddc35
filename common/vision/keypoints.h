#pragma once

#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/vision/byte_vectors.h"

namespace koalition {

// SIFT features (Lowe 2004), strongest first.
struct Keypoints {
  std::vector<cv::Point2f> points;
  std::vector<uint8_t> descriptors;  // kRowBytes for each point. Every value is a square, so that it packs in 4 bits.

  std::vector<cv::Point2f> axes;  // Each one's direction, as long as its size. Only DetectKeypoints gives them.

  size_t size() const { return points.size(); }
  std::span<const uint8_t> descriptor(size_t i) const { return {&descriptors[i * kRowBytes], kRowBytes}; }
  void Append(cv::Point2f point, std::span<const uint8_t> descriptor);
};

// At most `max_count` features of a BGR image, within `mask` unless that is empty.
Keypoints DetectKeypoints(const cv::Mat& image, const cv::Mat& mask, int max_count);

// For each feature: x and y as 16-bit eighths of a pixel, little-endian, then the square roots of the descriptor's
// values, two to a byte, low half first.
inline constexpr size_t kPackedKeypointBytes = 4 + kRowBytes / 2;
std::string PackKeypoints(const Keypoints& keypoints);
Keypoints UnpackKeypoints(const std::string& packed);

// A descriptor as one bit for each value: whether it is above the descriptor's median.
using DescriptorCode = std::array<uint64_t, 2>;
std::vector<DescriptorCode> Codes(const Keypoints& keypoints);

struct Match {
  int query;
  int known;
};

// The queries whose nearest known descriptor is under `ratio` times as far as the next (Lowe's test).
std::vector<Match> RatioMatches(const NearestSearch& queries, const Keypoints& known, double ratio);

// One placing of a known picture in a query picture, on which matches agree.
struct Placement {
  cv::Matx33d homography;  // From the known picture to the query.
  int inliers = 0;         // At distinct points of both pictures.
};

// The affine map, or with `perspective` the homography, that most matches agree on to within `tolerance_pixels`.
// Nothing if they agree on none that a real object could show: one that is mirrored, or squashed flat.
std::optional<Placement> Place(const Keypoints& query, const Keypoints& known, const std::vector<Match>& matches,
                               double tolerance_pixels, bool perspective);

}  // namespace koalition
