#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>
#include <vector>

#include "common/vision/region.h"

// What one picture alone tells about its background.

namespace koalition {

// A colour that varies slowly over a picture: a quadratic in x and y for each channel.
class SmoothField {
 public:
  struct Sample {
    cv::Point2f at;  // From 0 to 1 across the picture.
    cv::Vec3f value;
  };

  // Fits the majority of the samples, and ignores those that lie more than about `tolerance` from it.
  SmoothField(const std::vector<Sample>& samples, float tolerance);

  // The share of the samples that it explains.
  double support() const { return support_; }

  // Three float channels.
  cv::Mat Render(cv::Size size) const;

 private:
  cv::Vec3f At(cv::Point2f at) const;

  cv::Matx<float, 6, 3> weights_;
  double support_ = 0;
};

// If a cloth, a wall or a floor of one colour runs round the picture's edge: the picture as it would be with nothing
// on that ground.
std::optional<cv::Mat> PlainGround(const cv::Mat& image);

// The compact things that large smooth surfaces, such as floor and wall, enclose. Flat things count too.
std::vector<Region> StandingOut(const cv::Mat& image);

}  // namespace koalition
