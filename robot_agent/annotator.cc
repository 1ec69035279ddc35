#include "robot_agent/annotator.h"

#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>

#include "absl/strings/ascii.h"
#include "common/vision/image_io.h"

namespace koalition {
namespace {

bool HasExtension(const Path& path, const char* extension) {
  return absl::AsciiStrToLower(path.extension().string()) == extension;
}
bool IsVideo(const Path& path) { return HasExtension(path, ".mp4") || HasExtension(path, ".avi"); }

}  // namespace

Annotator::Annotator(Path target, double frames_per_second)
    : target_(std::move(target)), frames_per_second_(frames_per_second) {}

Annotator::~Annotator() = default;

absl::Status Annotator::Write(const cv::Mat& picture, const std::string& name) {
  if (HasImageExtension(target_)) return WriteImage(target_, picture);
  if (!IsVideo(target_)) {
    RETURN_IF_ERROR(MakeFolder(target_));
    return WriteImage(target_ / (name + ".jpg"), picture);
  }
  if (!video_) {
    size_ = {(picture.cols + 1) / 2 * 2, (picture.rows + 1) / 2 * 2};
    const int codec = HasExtension(target_, ".avi") ? cv::VideoWriter::fourcc('M', 'J', 'P', 'G')
                                                    : cv::VideoWriter::fourcc('m', 'p', '4', 'v');
    video_ = std::make_unique<cv::VideoWriter>(std::filesystem::absolute(target_).string(), cv::CAP_FFMPEG, codec,
                                               frames_per_second_, size_);
  }
  RETURN_IF_ERROR(Require(video_->isOpened(), target_.string(), ": cannot write a video there"));
  cv::Mat frame;
  cv::resize(picture, frame, size_);
  video_->write(frame);
  return absl::OkStatus();
}

Path Annotator::ForRobot(const Path& target, const std::string& robot) {
  if (!IsVideo(target) && !HasImageExtension(target)) return target / robot;
  return target.parent_path() / absl::StrCat(target.stem().string(), "-", robot, target.extension().string());
}

}  // namespace koalition
