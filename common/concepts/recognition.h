#pragma once

#include <vector>

#include "common/concepts/classifier.h"

namespace koalition {

struct Detection {
  Recognition recognition;
  std::vector<cv::Point> outline;  // In the picture's pixels.
};

// The outline of a region of the working copy, in the pixels of the full picture.
std::vector<cv::Point> FullOutline(const Region& region, cv::Size working_size, cv::Size full_size);

// Finds and names the objects in a picture that stands alone, best first. Ignored concepts are left out.
std::vector<Detection> RecognizePicture(const cv::Mat& picture, const Classifier& classifier, const Profile& profile,
                                        const Library& library, CueChoice cues);

// The object that a picture was taken to show: the one on a plain ground, or else the whole picture. It keeps more
// detail than a robot's view does. Fails for a blank picture.
absl::StatusOr<Cutout> SubjectOf(absl::string_view image_file);

}  // namespace koalition
