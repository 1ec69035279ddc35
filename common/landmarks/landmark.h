#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/vision/keypoints.h"
#include "common/vision/view.h"

namespace koalition {

inline constexpr int kLandmarkSide = 400;
inline constexpr int kMaxLandmarkKeypoints = 1000;

// One taught picture of a landmark.
struct LandmarkView {
  std::string name;
  Cutout cutout;            // At most kLandmarkSide on a side.
  float taught_pixels = 0;  // The longer side, before it was scaled down.
  float width_meters = 0;   // 0 if unknown.
  // SIFT features of the picture, and of the picture as it would look from 60 degrees aside.
  Keypoints keypoints;
  std::vector<cv::Matx22f>
      frames;  // For each: from offsets in the picture to those along and across its axis, in its sizes.
};

// What a picture shows: all that is in `box`; or with none, what stands on a plain ground, or else the whole picture.
absl::StatusOr<Cutout> CutOutLandmark(const cv::Mat& picture, std::optional<cv::Rect> box);

absl::Status CheckLandmarkSize(cv::Size size);

// Refuses a blank or tiny one.
absl::StatusOr<LandmarkView> MakeLandmarkView(const Cutout& cutout);

// One instance of a landmark in a picture.
struct Sight {
  const LandmarkView* view = nullptr;
  cv::Matx33d homography;  // From the view's cut-out to the picture.
  double score = 0;

  // The cut-out's corners, clockwise from the top left.
  std::vector<cv::Point2f> Outline() const;
  double Area() const;  // Negative if it is mirrored.
};

// Whether most of one lies in the other.
bool Overlap(const Sight& a, const Sight& b);

// Sorts by score, and keeps at most `count` that overlap no better one whose area is within a factor of theirs.
void KeepBest(std::vector<Sight>& sights, size_t count, double factor = INFINITY);

// Maps the pixels of a picture to those of a copy that is scaled by these factors.
inline cv::Matx33d Scaling(double x, double y) { return {x, 0, (x - 1) / 2, 0, y, (y - 1) / 2, 0, 0, 1}; }
inline cv::Matx33d Scaling(cv::Size from, cv::Size to) {
  return Scaling(1.0 * to.width / from.width, 1.0 * to.height / from.height);
}
inline cv::Matx33d Shift(cv::Point2d by) { return {1, 0, by.x, 0, 1, by.y, 0, 0, 1}; }

}  // namespace koalition
