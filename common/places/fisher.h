#pragma once

#include <opencv2/core.hpp>
#include <vector>

#include "common/places/dense_sift.h"

namespace koalition {

// Fisher vectors of dense SIFT (Perronnin, Sánchez and Mensink 2010): how a picture's descriptors, with their
// positions, differ from a mixture of Gaussians. Thread-safe.
class FisherEncoder {
 public:
  static constexpr int kGaussians = 128;
  static constexpr int kDimensions = 64;
  static constexpr int kSize = 2 * kGaussians * kDimensions;
  static inline const cv::Size kProjectionSize{kDimensions, 129};
  static inline const cv::Size kMixtureSize{2 * kDimensions + 1, kGaussians};

  // `projection` has a row for each of a descriptor's values, and one of offsets. `mixture` has a row for each
  // Gaussian: its means, its variances and its weight.
  FisherEncoder(cv::Mat1f projection, cv::Mat1f mixture);

  // From at least one grey picture.
  static FisherEncoder Fit(const std::vector<cv::Mat>& greys);

  // One row, of length 1.
  cv::Mat1f Encode(const cv::Mat& grey) const;

  const cv::Mat1f& projection() const { return projection_; }
  const cv::Mat1f& mixture() const { return mixture_; }

 private:
  // Adds each point's share to the sums of each Gaussian, which are laid out as the mixture is.
  void Accumulate(const cv::Mat1f& points, float weight, cv::Mat1f& sums) const;

  cv::Mat1f projection_;
  cv::Mat1f mixture_;
  cv::Mat1f log_density_;  // Linear in a point, its squares and 1.
};

}  // namespace koalition
