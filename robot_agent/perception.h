#pragma once

#include <functional>
#include <mutex>

#include "common/vision/drawing.h"
#include "koalition/v1/cli.pb.h"
#include "robot_agent/annotator.h"
#include "robot_agent/frame_source.h"
#include "robot_agent/gatherer.h"
#include "robot_agent/landmark_watch.h"
#include "robot_agent/learner.h"
#include "robot_agent/place_sense.h"
#include "robot_agent/viewfinder.h"

namespace koalition {

struct WatchOptions {
  // Called when an object gets a name, or another one, and when a landmark comes into sight. Without it and
  // `annotator`, the agent learns but spends no time on naming objects.
  std::function<void(const v1::RecognizedObject&)> on_recognized;
  Annotator* annotator = nullptr;

  // Called before each frame, with the number so far. False ends the watch.
  std::function<bool(int64_t frames)> go_on = [](int64_t) { return true; };
};

// The loop from frames to sightings and recognitions.
class Perception {
 public:
  // `pilot` is null for a robot with no base.
  Perception(Node& node, Learner& learner, PlaceSense& places, Pilot* pilot)
      : node_(node),
        learner_(learner),
        places_(places),
        pilot_(pilot),
        observer_(node.profile()),
        gatherer_(node.profile()) {}

  // Runs until the source ends or `go_on` says so, and then finishes the open sightings. It goes on past damaged
  // frames, which Report counts. It fails only if the annotator does.
  absl::Status Watch(FrameSource& source, const WatchOptions& options);

  // The steps of Watch, for a caller that has the frames. With `label`, See returns what to draw on the frame.
  std::vector<Label> See(const Frame& frame, const WatchOptions& options, bool label);
  void Flush() { landmarks_.Flush(), Submit(observer_.Flush(), true); }

  Viewfinder& viewfinder() { return viewfinder_; }
  const Fixes& fixes() const { return landmarks_.fixes(); }

  // Adds the camera's figures. Any thread may call it.
  void Report(v1::NodeStatus& status) const;

 private:
  // What a track was last taken for.
  struct Guess {
    Recognition recognition;
    std::weak_ptr<const Library> library;
    double seconds = -1;
    bool outdated = true;  // The object has shown another side since.
    std::string told;      // The concept that `on_recognized` last heard of.
  };

  const Recognition& Recognize(const Observer::Seen& seen, double seconds,
                               const std::shared_ptr<const Library>& library);
  void Locate(const Frame& frame, const Observer::Seen& seen, cv::Size working_size,
              const std::shared_ptr<const Library>& library);
  void Submit(std::vector<NewSighting> sightings, bool flush);
  void NoteFault(const absl::Status& fault);

  Node& node_;
  Learner& learner_;
  PlaceSense& places_;
  Pilot* const pilot_;
  Observer observer_;
  Gatherer gatherer_;
  LandmarkWatch landmarks_{node_};
  Viewfinder viewfinder_{node_.clock()};
  bool located_ = false;  // Some frame has had a pose.
  Outlook outlook_;       // At the latest frame.
  std::map<uint64_t, Guess> guesses_;

  mutable std::mutex mutex_;
  std::deque<double> frame_times_;  // Of the last few seconds.
  uint32_t faults_ = 0;
  std::string fault_;
  std::map<std::string, uint64_t> rejections_;
};

}  // namespace koalition
