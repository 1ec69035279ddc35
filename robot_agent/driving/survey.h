#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/places/place_model.h"
#include "robot_agent/driving/patterns.h"

namespace koalition {

// Drives a pattern once, while it counts its behaviours and the lines that the camera sees. Thread-safe.
class Survey : public Behaviour {
 public:
  // `conclude` gets the frames that it was asked to keep, and last the survey's own sample; and the mean evidence of
  // the frames.
  using Conclude = std::function<absl::StatusOr<std::string>(const std::vector<Sample>& samples,
                                                             const std::vector<float>& evidence)>;
  Survey(Pattern pattern, bool keep_frames, Conclude conclude)
      : pattern_(MakePattern(pattern, false)), keep_frames_(keep_frames), conclude_(std::move(conclude)) {}

  void Add(const Sample& frame, const PlaceAnswer& answer);

  std::optional<Velocity> Step(const Situation& situation) override;
  std::string Activity() const override { return "surveying"; }
  absl::StatusOr<std::string> Outcome() const override;

 private:
  const std::unique_ptr<Behaviour> pattern_;
  const bool keep_frames_;
  const Conclude conclude_;

  mutable std::mutex mutex_;
  std::optional<ActCounts> first_counts_;
  Point start_;
  bool near_start_ = true;
  Sample own_{.behaviours = std::vector<float>(kBehaviourBins), .lines = std::vector<float>(kLineBins)};
  std::vector<Sample> frames_;
  int seen_ = 0;
  std::vector<float> evidence_;
  int answers_ = 0;
};

}  // namespace koalition
