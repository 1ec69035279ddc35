#include "common/places/narf.h"

#include <algorithm>
#include <optional>
#include <vector>

#ifdef KOALITION_NARF
#include <pcl/features/narf_descriptor.h>
#include <pcl/features/range_image_border_extractor.h>
#include <pcl/keypoints/narf_keypoint.h>
#include <pcl/range_image/range_image_planar.h>

#include <opencv2/imgproc.hpp>
#endif

namespace koalition {

#ifdef KOALITION_NARF

std::optional<std::vector<NarfFeature>> DetectNarf(const cv::Mat& depth) {
  constexpr float kSupportMeters = 0.3F;
  constexpr int kWidth = 160;
  constexpr int kHeight = 120;
  constexpr float kFocal = 0.82F * kWidth;
  cv::Mat small;
  cv::resize(depth, small, {kWidth, kHeight}, 0, 0, cv::INTER_NEAREST);
  std::vector<NarfFeature> features;
  if (cv::countNonZero(small) < kWidth) return features;
  pcl::RangeImagePlanar ranges;
  ranges.setDepthImage(small.ptr<uint16_t>(), kWidth, kHeight, kWidth / 2.0F, kHeight / 2.0F, kFocal, kFocal);
  pcl::RangeImageBorderExtractor borders;
  pcl::NarfKeypoint detector(&borders, kSupportMeters);
  detector.setRangeImage(&ranges);
  detector.getParameters().min_interest_value = 0.25F;
  pcl::PointCloud<int> keypoints;
  detector.compute(keypoints);

  const pcl::Indices indices(keypoints.begin(), keypoints.end());
  pcl::NarfDescriptor describer(&ranges, &indices);
  describer.getParameters().support_size = kSupportMeters;
  describer.getParameters().rotation_invariant = false;
  pcl::PointCloud<pcl::Narf36> described;
  describer.compute(described);
  for (const pcl::Narf36& narf : described) {
    NarfFeature& feature = features.emplace_back();
    feature.at = {0.5F + kFocal * narf.x / narf.z / kWidth, 0.5F + kFocal * narf.y / narf.z / kHeight};
    std::ranges::copy(narf.descriptor, feature.values.begin());
  }
  return features;
}

#else

std::optional<std::vector<NarfFeature>> DetectNarf(const cv::Mat& /*depth*/) { return std::nullopt; }

#endif

}  // namespace koalition
