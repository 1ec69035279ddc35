#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <vector>

#include "common/vision/byte_vectors.h"

// What a cutout looks like, apart from its SIFT features. All cues but the silhouette are taken after the object is
// centred and scaled by its moments, and in log colour, where a camera's gain and cast are mere offsets.

namespace koalition {

template <size_t Size>
using Bytes = std::array<uint8_t, Size>;

inline constexpr int kSilhouetteSide = 32;
using Silhouette = Bytes<static_cast<size_t>(kSilhouetteSide) * kSilhouetteSide>;

// The few cues that stay in memory for every view, to pick the concepts that deserve a closer look.
struct Signature {
  Bytes<288> layout;   // Directions of inner edges and outline, in 6x6 cells.
  Bytes<256> palette;  // A coarse histogram of colour.
  Bytes<32> tones;     // Quantiles of brightness, relative to its mean.
  bool grey;           // From a grey camera, so colour says nothing.
};

inline constexpr int kThumbnailSide = 48;

// The cues of a fixed size. Plain bytes, so they are stored as they are.
struct GlobalCues {
  Signature signature;
  Silhouette silhouette;  // The mask, centred in a square.
  Bytes<288> outline;     // Directions of the outline, in 6x6 cells.
  Bytes<1152> edges;      // Directions of inner edges, in 12x12 cells.
  Bytes<4608> colours;    // A fine histogram of colour.
  Bytes<3200> shades;     // A histogram of colour relative to its mean, finest near the mean.
  Bytes<32> bands;        // Mean colour in 8 bands from top to bottom, which turning the object changes little.
  Bytes<static_cast<size_t>(kThumbnailSide) * kThumbnailSide> thumbnail;  // Log brightness; 0 off the object.
  float brightness;                                                       // The mean of log brightness.
  float contrast;                                                         // The log of how much fine texture there is.
};

// Where a patch has its 9 samples of brightness, red over green, and yellow over blue.
inline constexpr std::array<int, 3> kPatchChannels = {72, 84, 93};
inline constexpr int kPatchSamples = 9;

// The first this many bytes of a patch describe edges, brightness and position; the rest, colour.
inline constexpr int kGreyPatchBytes = 84;
inline constexpr int kColourPatchBytes = 102;

struct Cues : GlobalCues {
  std::vector<uint8_t> patches;  // Small neighbourhoods all over the object, kRowBytes each.
};

Cues Describe(const cv::Mat& picture, const cv::Mat& mask);

// For a query: its own cues, its mirror image's, and the patches of it upside down.
struct SideCues {
  Cues own;
  Cues mirrored;
  std::vector<uint8_t> upside_down_patches;
};
SideCues DescribeSides(const cv::Mat& picture, const cv::Mat& mask);

// The signature alone, which is quicker.
Signature Sign(const cv::Mat& picture, const cv::Mat& mask);

// Euclidean distance, in units where each cue's own length is about 1.
template <size_t Size>
float Distance(const Bytes<Size>& a, const Bytes<Size>& b) {
  return std::sqrt(static_cast<float>(SquaredDistance(a, b))) /
         (Size == sizeof(Silhouette) ? 255 * kSilhouetteSide : 512);
}

// A quick measure of how unlike two views look: 0 for the same picture, about 0.3 after a turn of 20 degrees, and over
// 0.6 for most different objects.
float Distance(const Signature& a, const Signature& b);

// The part of that which turning an object changes little.
float ColourDistance(const Signature& a, const Signature& b);

// How well the fine detail of two views correlates once each part of one is shifted a little to fit the other. Near 1
// only for the same surface seen from nearly the same side.
float DetailCorrelation(const GlobalCues& a, const GlobalCues& b);

}  // namespace koalition
