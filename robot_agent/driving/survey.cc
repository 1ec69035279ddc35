#include "robot_agent/driving/survey.h"

#include <algorithm>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "common/places/behaviour_method.h"

namespace koalition {

void Survey::Add(const Sample& frame, const PlaceAnswer& answer) {
  constexpr int kKeptEvery = 2;
  constexpr size_t kMaxKept = 80;
  const std::vector<float> lines = LineHistogram(frame.picture);
  const std::lock_guard lock(mutex_);
  std::ranges::transform(own_.lines, lines, own_.lines.begin(), std::plus());
  if (!near_start_) return;  // It may have left by a door.
  if (keep_frames_ && seen_++ % kKeptEvery == 0 && frames_.size() < kMaxKept) frames_.push_back(frame);
  if (answer.best < 0) return;
  if (evidence_.size() != answer.evidence.size()) evidence_.assign(answer.evidence.size(), 0), answers_ = 0;
  ++answers_;
  for (size_t i = 0; i < evidence_.size(); ++i)
    evidence_[i] += (answer.evidence[i] - evidence_[i]) / static_cast<float>(answers_);
}

std::optional<Velocity> Survey::Step(const Situation& situation) {
  const std::lock_guard lock(mutex_);
  if (!first_counts_) first_counts_ = situation.counts, start_ = situation.pose.at;
  near_start_ = Length(situation.pose.at - start_) < 1.2;
  std::ranges::transform(situation.counts, *first_counts_, own_.behaviours.begin(), std::minus());
  return pattern_->Step(situation);
}

absl::StatusOr<std::string> Survey::Outcome() const {
  const std::lock_guard lock(mutex_);
  std::vector<Sample> samples = frames_;
  samples.push_back(own_);
  return conclude_(samples, evidence_);
}

}  // namespace koalition
