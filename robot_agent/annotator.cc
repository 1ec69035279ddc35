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
bool IsVideo(const Path& path) {
  return HasExtension(path, ".mp4") || HasExtension(path, ".mov") || HasExtension(path, ".mkv") ||
         HasExtension(path, ".avi");
}

}  // namespace

Annotator::Annotator(Path target, double frames_per_second)
    : target_(std::move(target)), frames_per_second_(frames_per_second) {}

Annotator::~Annotator() = default;

absl::Status Annotator::Write(const cv::Mat& picture, const std::string& name) {
  if (HasImageExtension(target_)) return WriteImage(target_, picture);
  if (!IsVideo(target_)) {
    RETURN_IF_ERROR(MakeFolder(target_));
    return WriteImage(target_ / (name + "-annotated.jpg"), picture);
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

// OpenCV's writer reports no errors, not even a full disk.
absl::Status Annotator::Finish() {
  if (!video_) return absl::OkStatus();
  video_.reset();
  const bool playable = cv::VideoCapture(std::filesystem::absolute(target_).string(), cv::CAP_FFMPEG).isOpened();
  return Require(playable && FreeDiskBytes(target_) > 0, target_.string(),
                 ": could not write all of the video; is the disk full?");
}

absl::Status Annotator::CheckSpares(const Path& target, const Path& source) {
  std::error_code missing;
  return Require(!std::filesystem::equivalent(target, source, missing), "--annotate would write over ", source.string(),
                 "; choose another place");
}

Path Annotator::ForRobot(const Path& target, const std::string& robot) {
  if (!IsVideo(target) && !HasImageExtension(target)) return target / robot;
  return target.parent_path() / absl::StrCat(target.stem().string(), "-", robot, target.extension().string());
}

}  // namespace koalition
