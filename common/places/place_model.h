#pragma once

#include <functional>
#include <map>
#include <memory>
#include <opencv2/core.hpp>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace koalition {

inline constexpr int kMaxPlaces = 100;
inline constexpr int kSampleSide = 320;
inline constexpr int kBehaviourBins = 6;
inline constexpr int kLineBins = 36;

// What is known at one moment, or from one survey. Any part may be missing.
struct Sample {
  cv::Mat picture;                                  // 8-bit BGR, at most kSampleSide on a side.
  cv::Mat depth;                                    // 16-bit millimetres.
  std::optional<std::vector<std::string>> objects;  // The names of those in sight, once for each.
  std::vector<float> behaviours;                    // A survey's two histograms.
  std::vector<float> lines;
};

// A labelled sample. Pictures are many, so each is decoded when it is needed.
struct Example {
  int place = 0;
  int clip = 0;  // Examples of one clip are alike, so they are held out together. Counts from 0.
  std::function<Sample()> load;
};

// A trained model, as it is stored and sent.
struct ModelParts {
  std::string method;
  std::vector<std::string> places;
  std::vector<std::string> objects;
  std::map<std::string, cv::Mat1f> matrices;

  // Empty unless it is there, with that size. -1 stands for any.
  cv::Mat1f Get(const std::string& name, int rows, int columns) const;
};

struct PlaceAnswer {
  int best = -1;                // None if the sample has nothing that the model uses.
  bool sure = false;            // `best` may be given as the place.
  std::vector<float> evidence;  // For each place. It may be averaged over frames, and added over cues.
  float score = 0;              // The probability of `best`; for PHOG, its normalised margin.
  int lookups = 0;              // Of the method "objects".
};

// Thread-safe.
class PlaceModel {
 public:
  virtual ~PlaceModel() = default;

  virtual PlaceAnswer Classify(const Sample& sample) const = 0;

  // The same, for the next frame of a sequence. `history` starts empty, and is all that it knows of earlier frames.
  virtual PlaceAnswer Follow(const Sample& sample, std::vector<float>& /*history*/) const { return Classify(sample); }
};

struct TrainedModel {
  ModelParts parts;
  std::vector<int> held_out;  // For each example, the best place by a model that was not trained on its clip; or -1.
};

inline const std::vector<std::string> kPlaceMethods = {"default", "phog", "behaviour", "objects"};

// There are 2 to kMaxPlaces places. Fails if one has nothing that the method can use.
absl::StatusOr<TrainedModel> TrainPlaces(const std::string& method, const std::vector<std::string>& places,
                                         const std::vector<Example>& examples);

// Validates the parts.
absl::StatusOr<std::unique_ptr<PlaceModel>> LoadPlaceModel(const ModelParts& parts);

// The answer that log-odds give. It is sure from a probability of 0.6.
PlaceAnswer AnswerFrom(std::vector<float> log_odds);

// A sample's depth, from a frame's.
cv::Mat ShrinkDepth(const cv::Mat& depth);

// True of no picture, a covered lens and a bare wall.
bool IsBlank(const cv::Mat& picture);

}  // namespace koalition
