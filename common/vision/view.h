#pragma once

#include <opencv2/core/mat.hpp>

#include "common/vision/cues.h"
#include "common/vision/keypoints.h"
#include "common/vision/region.h"

namespace koalition {

// An object's pixels and nothing else: whatever was beside it in the frame is gone.
struct Cutout {
  cv::Mat picture;  // 8-bit BGR. Outside the mask it holds a smear of the object's own colours.
  cv::Mat mask;     // 255 on the object.
};

// What matching needs of one segmented look at an object. Its picture stays on disk.
struct View {
  cv::Size size;        // Of the cutout.
  Keypoints keypoints;  // In the cutout's pixels.
  Cues cues;
};

// Where `box`, given in a working copy of `working_size`, lies in the full picture.
cv::Rect FullBox(const cv::Rect& box, cv::Size working_size, cv::Size full_size);

// Cuts `region` from the full-size `image`, scaled down to at most `max_side`.
Cutout CutOut(const cv::Mat& image, cv::Size working_size, const Region& region, int max_side);

// Describes the cutout, with at most `max_keypoints` SIFT features; 0 skips SIFT.
View MakeView(const Cutout& cutout, int max_keypoints);

}  // namespace koalition
