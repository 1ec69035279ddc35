#pragma once

#include <functional>
#include <mutex>

#include "common/vision/drawing.h"
#include "koalition/v1/cli.pb.h"
#include "robot_agent/annotator.h"
#include "robot_agent/frame_source.h"
#include "robot_agent/learner.h"

namespace koalition {

struct WatchOptions {
  // Called when an object gets a name, or another one. Without it and `annotator`, the agent learns but spends no time
  // on recognising.
  std::function<void(const v1::RecognizedObject&)> on_recognized;
  Annotator* annotator = nullptr;

  // Called before each frame, with the number so far. False ends the watch.
  std::function<bool(int64_t frames)> go_on = [](int64_t) { return true; };
};

// The loop from frames to sightings and recognitions.
class Perception {
 public:
  Perception(Node& node, Learner& learner) : node_(node), learner_(learner), observer_(node.profile()) {}

  // Runs until the source ends or `go_on` says so, and then finishes the open sightings. It goes on past damaged
  // frames, which Report counts. It fails only if the annotator does.
  absl::Status Watch(FrameSource& source, const WatchOptions& options);

  // Adds the camera's figures. Any thread may call it.
  void Report(v1::NodeStatus& status) const;

 private:
  // What a track was last taken for.
  struct Guess {
    Recognition recognition;
    std::weak_ptr<const Library> library;
    double seconds = 0;
  };

  absl::Status See(const Frame& frame, const WatchOptions& options);
  std::vector<Label> Recognize(const Frame& frame, const Observer::Result& result, const WatchOptions& options);
  void Submit(const std::vector<NewSighting>& sightings);
  void NoteFault(const absl::Status& fault);

  Node& node_;
  Learner& learner_;
  Observer observer_;
  std::map<uint64_t, Guess> guesses_;

  mutable std::mutex mutex_;
  std::deque<double> frame_times_;  // Of the last few seconds.
  uint32_t faults_ = 0;
  std::string fault_;
  std::map<std::string, uint64_t> rejections_;
};

}  // namespace koalition
