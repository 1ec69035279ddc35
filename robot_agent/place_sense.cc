#include "robot_agent/place_sense.h"

#include <algorithm>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "common/api/orders.h"
#include "common/base/log.h"
#include "common/base/text.h"
#include "common/knowledge/lessons.h"
#include "common/vision/image_io.h"

namespace koalition {

namespace {

constexpr double kSampleSeconds = 0.49;
constexpr size_t kRecentSamples = 6;
constexpr size_t kSamplesInPart = 20;
constexpr double kStaleSeconds = 5;

// There is no telling where a door is, so objects go out of sight with time and distance.
constexpr double kInSightSeconds = 20;
constexpr double kInSightMeters = 3;

}  // namespace

bool PlaceSense::WantsObjects() const {
  const auto places = node_.models().places();
  const std::lock_guard lock(mutex_);
  return (places && !places->parts.objects.empty()) || !lessons_.empty() || !survey_.expired();
}

void PlaceSense::NoteObject(const Concept& known, double seconds, Point robot) {
  if (!known.name.empty()) in_sight_[known.id] = {known.name, seconds, robot};
}

void PlaceSense::See(const Frame& frame, Point robot) {
  if (frame.seconds < sampled_seconds_ + kSampleSeconds) return;
  sampled_seconds_ = frame.seconds;
  std::erase_if(in_sight_, [&](const auto& entry) {
    return frame.seconds > entry.second.seconds + kInSightSeconds || Length(entry.second.from - robot) > kInSightMeters;
  });
  Sample sample{Shrink(frame.image, kSampleSide).clone(), ShrinkDepth(frame.depth), std::vector<std::string>()};
  for (const auto& [id, object] : in_sight_) sample.objects->push_back(object.name);

  const auto places = node_.models().places();
  if (std::exchange(followed_, places).lock() != places) history_.clear();
  std::unique_lock lock(mutex_);
  const std::shared_ptr<Survey> survey = survey_.lock();
  lock.unlock();
  if (survey) history_.clear();  // It averages the frames itself.
  const PlaceAnswer answer = places ? places->model->Follow(sample, history_) : PlaceAnswer();
  if (survey) survey->Add(sample, answer);

  lock.lock();
  seen_seconds_ = node_.clock().Seconds();
  if (answer.sure) place_ = places->parts.places[answer.best], placed_seconds_ = seen_seconds_;
  if (IsBlank(sample.picture)) return;
  for (Lesson& lesson : lessons_) {
    if (seen_seconds_ < lesson.until_seconds) lesson.waiting.push_back(sample);
  }
  recent_.push_back(std::move(sample));
  if (recent_.size() > kRecentSamples) recent_.pop_front();
}

absl::Status PlaceSense::Teach(const std::string& order_id, const std::string& place, double seconds) {
  RETURN_IF_ERROR(CheckName(place));
  RETURN_IF_ERROR(Require(seconds >= 0 && seconds <= 600, "a lesson lasts at most 600 seconds"));
  const double now = node_.clock().Seconds();
  const std::lock_guard lock(mutex_);
  RETURN_IF_ERROR(
      Require(std::ranges::none_of(lessons_, [&](const Lesson& lesson) { return now < lesson.until_seconds; }),
              "it is in the middle of another lesson"));
  Lesson& lesson = lessons_.emplace_back(order_id, place, now + seconds);
  if (seconds == 0 && now < seen_seconds_ + kStaleSeconds) lesson.waiting.assign(recent_.begin(), recent_.end());
  orders_.Progress(order_id, "learning " + place);
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<Survey>> PlaceSense::NewSurvey(const std::string& pattern, const std::string& place) {
  const std::optional<Pattern> found = FindPattern(pattern);
  RETURN_IF_ERROR(Require(found.has_value(), "a survey drives circles, rectangles or random"));
  RETURN_IF_ERROR(place.empty() ? Require(node_.models().places() != nullptr, "it has no place model yet")
                                : CheckName(place));
  return std::make_shared<Survey>(*found, !place.empty(), [this, place](const auto& samples, const auto& evidence) {
    return Conclude(place, samples, evidence);
  });
}

void PlaceSense::Join(const std::shared_ptr<Survey>& survey) {
  const std::lock_guard lock(mutex_);
  survey_ = survey;
}

absl::StatusOr<std::string> PlaceSense::Conclude(const std::string& place, const std::vector<Sample>& samples,
                                                 std::vector<float> evidence) {
  if (!place.empty()) {
    const std::lock_guard lock(mutex_);
    return absl::StrCat("took lesson ", lessons_.emplace_back(NewOrderId(), place, 0, false, samples).id, " of ",
                        place);
  }
  const auto places = node_.models().places();
  if (!places) return absl::FailedPreconditionError("it has no place model");
  const PlaceAnswer own = places->model->Classify(samples.back());
  // The published method has counted the frames' lines in the survey's own sample.
  if (evidence.size() != places->parts.places.size() || places->parts.method == "behaviour") evidence.clear();
  if (evidence.empty() && own.best < 0) return absl::NotFoundError("it saw nothing that the model uses");
  evidence.resize(places->parts.places.size());
  std::ranges::transform(own.evidence, evidence, evidence.begin(), std::plus());
  const PlaceAnswer answer = AnswerFrom(evidence);
  return absl::StrFormat("%s%s (%.2f)", answer.sure ? "" : "unsure; perhaps ", places->parts.places[answer.best],
                         answer.score);
}

void PlaceSense::Cancel(const std::string& order_id) {
  const std::lock_guard lock(mutex_);
  for (Lesson& lesson : lessons_) {
    if (lesson.id == order_id) lesson.until_seconds = 0;
  }
}

void PlaceSense::StoreLessons() {
  std::unique_lock lock(mutex_);
  if (lessons_.empty()) return;
  Lesson& lesson = lessons_.front();
  const bool over = node_.clock().Seconds() >= lesson.until_seconds;
  if (!over && lesson.waiting.size() < kSamplesInPart) return;
  const std::vector<Sample> samples = std::exchange(lesson.waiting, {});
  lock.unlock();
  absl::Status status;
  for (size_t start = 0; start < samples.size() && status.ok(); start += kSamplesInPart) {
    v1::SamplesBlob blob;
    for (size_t i = start; i < std::min(samples.size(), start + kSamplesInPart); ++i)
      *blob.add_samples() = ToProto(samples[i]);
    status = WriteSamples(node_, lesson.place, lesson.id, lesson.parts++, blob, !over);
  }
  lesson.stored += samples.size();
  const std::string text =
      absl::StrCat(Counted(lesson.stored, "sample"), " of ", lesson.place, " in lesson ", lesson.id);
  if (status.ok() && !over) return orders_.Progress(lesson.id, text);
  if (lesson.stored == 0) status = absl::FailedPreconditionError("its camera showed nothing");
  if (!status.ok()) Log(LogLevel::kWarning, absl::StrCat("lesson ", lesson.id, " failed: ", status.message()));
  if (lesson.ordered) orders_.Finish(lesson.id, status.ok() ? absl::StatusOr<std::string>("stored " + text) : status);
  lock.lock();
  lessons_.pop_front();
}

std::string PlaceSense::place() const {
  const std::lock_guard lock(mutex_);
  return node_.clock().Seconds() < placed_seconds_ + kStaleSeconds ? place_ : "";
}

void PlaceSense::Report(v1::NodeStatus& status) const {
  status.set_place(place());
  if (const auto places = node_.models().places()) status.set_place_model(places->version);
}

}  // namespace koalition
