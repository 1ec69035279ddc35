#include "robot_agent/perception.h"

#include "absl/strings/str_format.h"
#include "common/api/detections.h"
#include "common/base/log.h"
#include "common/base/text.h"

namespace koalition {
namespace {

constexpr double kRateSeconds = 3;
constexpr double kSilentSeconds = 3;  // With no frame for this long, open sightings end.

}  // namespace

absl::Status Perception::Watch(FrameSource& source, const WatchOptions& options) {
  absl::Status status;
  double heard_seconds = node_.clock().Seconds();
  for (int64_t frames = 0; status.ok() && options.go_on(frames);) {
    const FrameSource::Result result = source.Next();
    if (std::holds_alternative<FrameSource::End>(result)) break;
    if (std::holds_alternative<FrameSource::NothingYet>(result)) {
      if (node_.clock().Seconds() > heard_seconds + kSilentSeconds) Submit(observer_.Flush());
      continue;
    }
    ++frames;
    if (const Frame* frame = std::get_if<Frame>(&result)) {
      heard_seconds = node_.clock().Seconds();
      status = See(*frame, options);
    } else {
      NoteFault(std::get<absl::Status>(result));
    }
  }
  Submit(observer_.Flush());
  if (options.annotator != nullptr) status.Update(options.annotator->Finish());
  return status;
}

absl::Status Perception::See(const Frame& frame, const WatchOptions& options) {
  const Observer::Result result = observer_.Observe(frame);
  {
    const std::lock_guard lock(mutex_);
    fault_.clear();
    frame_times_.push_back(node_.clock().Seconds());
    while (frame_times_.front() < frame_times_.back() - kRateSeconds) frame_times_.pop_front();
  }
  Submit(result.sightings);
  if (!options.on_recognized && options.annotator == nullptr) return absl::OkStatus();
  const std::vector<Label> labels = Recognize(frame, result, options);
  if (options.annotator == nullptr) return absl::OkStatus();
  return options.annotator->Write(Annotated(frame.image, labels), absl::StrFormat("%06d", frame.index));
}

std::vector<Label> Perception::Recognize(const Frame& frame, const Observer::Result& result,
                                         const WatchOptions& options) {
  const std::shared_ptr<const Library> library = node_.library();
  std::vector<Label> labels;
  for (const Observer::Seen& seen : result.objects) {
    if (!seen.settled) continue;
    Guess& guess = guesses_[seen.track];
    const std::shared_ptr<const Concept> before = guess.recognition.match;
    // Look again when the object shows another side, or now and then when the team has learned more.
    if (seen.new_view || (guess.library.lock() != library && frame.seconds > guess.seconds + 1)) {
      guess = {node_.classifier().Recognize(seen.cutout, *library, CueChoice::kAll), library, frame.seconds};
    }
    const std::shared_ptr<const Concept>& match = guess.recognition.match;
    if (match && match->ignored) continue;
    v1::RecognizedObject object;
    object.set_frame(frame.index);
    *object.mutable_detection() =
        ToProto({guess.recognition, FullOutline(seen.region, result.working_size, frame.image.size())});
    labels.push_back(ToLabel(object.detection()));
    if (options.on_recognized && match && (!before || before->id != match->id)) options.on_recognized(object);
  }
  constexpr size_t kMaxGuesses = 256;
  while (guesses_.size() > kMaxGuesses) guesses_.erase(guesses_.begin());
  return labels;
}

void Perception::Submit(const std::vector<NewSighting>& sightings) {
  std::map<std::string, uint64_t> rejected = observer_.TakeRejections();
  for (const NewSighting& sighting : sightings) {
    if (const char* reason = learner_.Submit(sighting)) ++rejected[reason];
  }
  const std::lock_guard lock(mutex_);
  for (const auto& [reason, count] : rejected) rejections_[reason] += count;
}

void Perception::NoteFault(const absl::Status& fault) {
  const std::string message = Printable(fault.message().substr(0, 1000));
  Log(LogLevel::kWarning, message);
  const std::lock_guard lock(mutex_);
  ++faults_;
  fault_ = message;
}

void Perception::Report(v1::NodeStatus& status) const {
  const std::lock_guard lock(mutex_);
  if (frame_times_.size() > 1 && node_.clock().Seconds() < frame_times_.back() + kRateSeconds) {
    const double rate =
        static_cast<double>(frame_times_.size() - 1) / (frame_times_.back() - frame_times_.front() + 1e-6);
    status.set_frames_per_second(std::round(rate * 10) / 10);
  }
  status.set_camera_faults(faults_);
  status.set_camera_fault(fault_);
  for (const auto& [reason, count] : rejections_) (*status.mutable_rejections())[reason] = count;
}

}  // namespace koalition
