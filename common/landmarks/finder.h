#pragma once

#include <string>
#include <vector>

#include "common/landmarks/feature_search.h"

namespace koalition {

// The default looks for SIFT features in a smaller copy of the picture, and the thorough one does not.
enum class LandmarkMethod { kDefault, kThorough, kSvalr, kSvalrWithoutPreAttention };
inline const std::vector<std::string> kLandmarkMethods = {"default", "thorough", "svalr", "svalr-full"};

// Finds taught landmarks in pictures. Thread-safe.
class LandmarkFinder {
 public:
  explicit LandmarkFinder(std::vector<LandmarkView> views);
  ~LandmarkFinder();

  // Every instance, best first, and no two in one place. By default, a score is the probability that the name is right.
  std::vector<Sight> Find(const cv::Mat& picture, LandmarkMethod method = LandmarkMethod::kDefault) const;

  const std::vector<LandmarkView>& views() const { return views_; }

 private:
  struct Prepared;

  std::vector<Sight> FindByDefault(const cv::Mat& picture, double scale) const;

  const std::vector<LandmarkView> views_;
  const FeatureIndex index_;
  std::vector<Prepared> prepared_;
};

}  // namespace koalition
