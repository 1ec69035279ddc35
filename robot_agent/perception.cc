#include "robot_agent/perception.h"

#include "absl/strings/str_format.h"
#include "common/api/detections.h"
#include "common/base/log.h"
#include "common/base/text.h"
#include "common/concepts/spots.h"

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
      if (node_.clock().Seconds() > heard_seconds + kSilentSeconds) Flush();
      continue;
    }
    ++frames;
    if (const Frame* frame = std::get_if<Frame>(&result)) {
      heard_seconds = node_.clock().Seconds();
      const std::vector<Label> labels = See(*frame, options, options.annotator != nullptr);
      if (options.annotator != nullptr)
        status = options.annotator->Write(Annotated(frame->image, labels), absl::StrFormat("%06d", frame->index));
    } else {
      NoteFault(std::get<absl::Status>(result));
    }
  }
  Flush();
  if (options.annotator != nullptr) status.Update(options.annotator->Finish());
  return status;
}

std::vector<Label> Perception::See(const Frame& frame, const WatchOptions& options, bool label) {
  const std::shared_ptr<const Library> library = node_.library();
  if (pilot_ != nullptr) {
    outlook_ = pilot_->See(frame.depth, frame.live ? frame.seconds : node_.clock().Seconds(),
                           [&](const Whereabouts& there) { return !ConceptsAt(there, *library).empty(); });
  } else {
    outlook_.whereabouts = {frame.pose_frame, {{frame.pose[0], frame.pose[1]}, frame.pose[2]}};
  }
  located_ |= !outlook_.whereabouts.frame.empty();
  const bool shown = viewfinder_.IsDue();
  Observer::Result result = observer_.Observe(frame);
  {
    const std::lock_guard lock(mutex_);
    fault_.clear();
    frame_times_.push_back(node_.clock().Seconds());
    while (frame_times_.front() < frame_times_.back() - kRateSeconds) frame_times_.pop_front();
  }
  std::vector<Label> labels;
  for (const Observer::Seen& seen : result.objects) {
    if (!outlook_.whereabouts.frame.empty()) Locate(frame, seen, result.working_size, library);
    if (!seen.settled || (!label && !shown && !options.on_recognized && !places_.WantsObjects())) continue;
    const Recognition& recognition = Recognize(seen, frame.seconds, library);
    const std::string id = recognition.match ? recognition.match->id : "";
    if (recognition.match && recognition.match->ignored) continue;
    if (recognition.match) places_.NoteObject(*recognition.match, frame.seconds, outlook_.whereabouts.robot.at);
    v1::RecognizedObject object;
    object.set_frame(frame.index);
    *object.mutable_detection() =
        ToProto({recognition, FullOutline(seen.region, result.working_size, frame.image.size())});
    labels.push_back(ToLabel(object.detection()));
    if (std::exchange(guesses_[seen.track].told, id) != id && !id.empty() && options.on_recognized)
      options.on_recognized(object);
  }
  constexpr size_t kMaxGuesses = 256;
  while (guesses_.size() > kMaxGuesses) guesses_.erase(guesses_.begin());
  places_.See(frame, outlook_.whereabouts.robot.at);
  for (const v1::Detection& landmark : landmarks_.See(frame, outlook_, places_.place())) {
    v1::RecognizedObject object;
    object.set_frame(frame.index);
    *object.mutable_detection() = landmark;
    if (options.on_recognized) options.on_recognized(object);
  }
  std::ranges::transform(landmarks_.in_sight(), std::back_inserter(labels), ToLabel);
  if (shown) viewfinder_.Show(frame.image, labels);
  Submit(std::move(result.sightings), false);
  return labels;
}

// It looks again when the object has shown another side, though less often if it was sure, and now and then when the
// team has learned more.
const Recognition& Perception::Recognize(const Observer::Seen& seen, double seconds,
                                         const std::shared_ptr<const Library>& library) {
  Guess& guess = guesses_[seen.track];
  guess.outdated |= seen.new_view && seconds != guess.seconds;
  const double pause = guess.outdated && guess.recognition.score < 0.99 ? 0.25 : 1;
  if ((guess.outdated || guess.library.lock() != library) && seconds >= guess.seconds + pause)
    guess = {node_.classifier().Recognize(seen.cutout, *library, CueChoice::kAll), library, seconds, false, guess.told};
  return guess.recognition;
}

void Perception::Locate(const Frame& frame, const Observer::Seen& seen, cv::Size working_size,
                        const std::shared_ptr<const Library>& library) {
  const std::optional<Point> local =
      outlook_.camera ? koalition::Locate(*outlook_.camera, seen.region, working_size, frame.depth) : std::nullopt;
  const std::optional<Point> object = local ? std::optional(outlook_.whereabouts.robot.ToWorld(*local)) : std::nullopt;
  if (gatherer_.Note(seen.track, outlook_, object) || !object || !outlook_.exploring) return;
  const double range = Length(*local);
  pilot_->Notice(*object, range, seen.settled && range < kNearMeters && Recognize(seen, frame.seconds, library).match);
}

void Perception::Submit(std::vector<NewSighting> sightings, bool flush) {
  std::map<std::string, uint64_t> rejected = observer_.TakeRejections();
  if (located_) sightings = gatherer_.Step(std::move(sightings), outlook_, node_.clock().Seconds(), flush, rejected);
  for (NewSighting& sighting : sightings) {
    sighting.place = places_.place();
    landmarks_.Tie(sighting);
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
  landmarks_.Report(status);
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
