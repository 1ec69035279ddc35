#pragma once

#include <memory>
#include <string>
#include <variant>

#include "common/base/status.h"
#include "common/vision/segmenter.h"

namespace koalition {

// Where an agent's frames come from.
class FrameSource {
 public:
  struct End {};
  struct NothingYet {};  // A live source has had no frame for a moment.

  // An error is a damaged frame or a lost camera; the source goes on after it.
  using Result = std::variant<Frame, absl::Status, NothingYet, End>;

  virtual ~FrameSource() = default;
  virtual Result Next() = 0;

  // How many frames there are; 0 if that is not known.
  virtual int64_t length() const { return 0; }
};

// The rate of frames that have no times of their own, unless the user gives another.
inline constexpr double kDefaultFramesPerSecond = 10;

// `source` is a V4L2 device, an rtsp:// URL, "-" for MJPEG on standard input, a video, a folder of frames, or a ROS 2
// bag, whose `topic` may be empty if it has only one of images.
absl::StatusOr<std::unique_ptr<FrameSource>> OpenSource(const std::string& source, double frames_per_second,
                                                        const std::string& topic = "");

}  // namespace koalition
