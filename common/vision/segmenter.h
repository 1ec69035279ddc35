#pragma once

#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <vector>

#include "common/vision/background.h"
#include "common/vision/parallax.h"
#include "common/vision/region.h"

namespace koalition {

struct Frame {
  cv::Mat image;       // 8-bit BGR, of any size.
  cv::Mat depth;       // 16-bit millimetres, 0 for no reading; empty without a depth camera.
  int64_t index = 0;   // Counts from 0.
  double seconds = 0;  // From the start of the source; or if `live`, by the node's clock.
  bool live = false;
  // If the source tells where the robot was: the frame of reference, and x, y and the heading in radians.
  std::string pose_frame;
  cv::Vec3d pose;
};

// Segmentation works on a copy whose longer side is at most this.
inline constexpr int kWorkingSide = 320;

struct Segmentation {
  cv::Size size;                          // Of the working copy, in whose pixels the rest is given.
  std::vector<Region> regions;            // What may be objects.
  cv::Matx33d step = cv::Matx33d::eye();  // The camera's motion since the previous frame.
  bool still = false;                     // The camera is known not to be moving.
  bool plain = false;                     // A plain ground runs round the picture.
};

// Finds the objects in each frame of one camera. It uses depth if there is any, then a plain ground, and otherwise
// what has changed from the remembered background.
class Segmenter {
 public:
  Segmentation Segment(const Frame& frame);

 private:
  void FindChanges(const cv::Mat& image, double seconds, Segmentation& result);
  void FollowStandingOut(const cv::Mat& image, const cv::Mat& unexplained, Segmentation& result);

  Background background_;
  Parallax parallax_;
  cv::Mat unclear_seconds_;         // For how long each pixel has differed without being part of an object.
  std::vector<cv::Rect> followed_;  // Objects of the previous frame that the background also holds.
  double previous_seconds_ = 0;
};

// Finds the objects in a picture that stands alone.
Segmentation SegmentPicture(const cv::Mat& picture);

}  // namespace koalition
