#pragma once

#include <string>
#include <vector>

#include "common/places/fisher.h"
#include "common/places/place_model.h"

namespace koalition {

// The default method's features. Each is one row, or empty if the sample lacks what it is made from.

inline constexpr int kColourSize = 450;
inline constexpr int kAppearanceSize = FisherEncoder::kSize + kColourSize;
inline constexpr int kDepthSize = 240;

// The Fisher vector, and histograms of colour relative to the picture's median in three bands.
cv::Mat1f AppearanceCue(const Sample& sample, const FisherEncoder& encoder);

// Histograms of range and of slant, in six bands from top to bottom.
cv::Mat1f DepthCue(const Sample& sample);

// The logarithm of each object's count. What is missing counts too.
cv::Mat1f ObjectsCue(const Sample& sample, const std::vector<std::string>& vocabulary);

// A survey's two histograms, each scaled so that thousands of lines do not swamp a few moves.
cv::Mat1f BehaviourCue(const Sample& sample);

}  // namespace koalition
