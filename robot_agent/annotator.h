#pragma once

#include <memory>
#include <opencv2/core/mat.hpp>

#include "common/base/files.h"

namespace cv {
class VideoWriter;
}

namespace koalition {

// Where `--annotate` writes: a video if the name ends in .mp4, .mov, .mkv or .avi, one picture if it is a picture's
// name, and otherwise a folder of JPEGs.
class Annotator {
 public:
  Annotator(Path target, double frames_per_second);
  ~Annotator();

  // In a folder the file is `name`-annotated.jpg, so that it replaces no original.
  absl::Status Write(const cv::Mat& picture, const std::string& name);

  // Closes a video, and checks that it can be played.
  absl::Status Finish();

  // Refuses a target that is the source itself.
  static absl::Status CheckSpares(const Path& target, const Path& source);

  // The target for one of several robots: a folder inside a folder, or a video with the robot in its name.
  static Path ForRobot(const Path& target, const std::string& robot);

 private:
  const Path target_;
  const double frames_per_second_;
  std::unique_ptr<cv::VideoWriter> video_;
  cv::Size size_;
};

}  // namespace koalition
