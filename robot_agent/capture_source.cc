#include "robot_agent/capture_source.h"

#include <opencv2/videoio.hpp>

#include "absl/strings/ascii.h"
#include "common/vision/image_io.h"

namespace koalition {
namespace {

class CaptureSource : public FrameSource {
 public:
  absl::Status Open(const std::string& source, Capture kind) {
    constexpr int kTimeoutMillis = 3500;
    name_ = WithoutPassword(source);
    try {
      if (kind == Capture::kDevice) {
        capture_.open(source, cv::CAP_V4L2);
      } else {
        // An absolute path cannot be taken for one of FFmpeg's protocols.
        capture_.open(kind == Capture::kVideo ? std::filesystem::absolute(source).string() : source, cv::CAP_FFMPEG,
                      {cv::CAP_PROP_OPEN_TIMEOUT_MSEC, kTimeoutMillis, cv::CAP_PROP_READ_TIMEOUT_MSEC, kTimeoutMillis});
      }
    } catch (const cv::Exception&) {
      capture_.release();
    }
    RETURN_IF_ERROR(Require(capture_.isOpened(), name_,
                            kind == Capture::kVideo ? ": damaged, or not a video" : ": cannot open the camera"));
    RETURN_IF_ERROR(
        Require(capture_.get(cv::CAP_PROP_FRAME_WIDTH) * capture_.get(cv::CAP_PROP_FRAME_HEIGHT) <= kMaxImagePixels,
                name_, ": its frames are over the limit of ", kMaxImagePixels, " pixels"));
    const double rate = capture_.get(cv::CAP_PROP_FPS);
    if (rate > 0 && rate <= 1000) frames_per_second_ = rate;
    // Other containers only estimate their length.
    const std::string extension = absl::AsciiStrToLower(Path(source).extension().string());
    exact_length_ = extension == ".avi" || extension == ".mp4" || extension == ".mov";
    if (kind == Capture::kVideo)
      length_ = static_cast<int64_t>(std::clamp(capture_.get(cv::CAP_PROP_FRAME_COUNT), 0.0, 1e9));
    return absl::OkStatus();
  }

  Result Next() override {
    if (!capture_.isOpened()) return End();
    Frame frame{.index = next_, .seconds = static_cast<double>(next_) / frames_per_second_};
    try {
      capture_.read(frame.image);
    } catch (const cv::Exception&) {
      frame.image.release();
    }
    if (frame.image.type() == CV_8UC3 && !frame.image.empty()) return ++next_, frame;
    capture_.release();
    if (next_ > 0 && (!exact_length_ || next_ * 10 >= length_ * 9)) return End();
    return absl::DataLossError(absl::StrCat(name_, ": cannot read frame ", next_, " or any after it"));
  }

  int64_t length() const override { return length_; }

 private:
  std::string name_;
  cv::VideoCapture capture_;
  double frames_per_second_ = kDefaultFramesPerSecond;
  int64_t length_ = 0;
  bool exact_length_ = false;
  int64_t next_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<FrameSource>> OpenCapture(const std::string& source, Capture kind) {
  auto capture = std::make_unique<CaptureSource>();
  RETURN_IF_ERROR(capture->Open(source, kind));
  return capture;
}

std::string WithoutPassword(const std::string& url) {
  const size_t scheme = url.find("://");
  if (scheme == std::string::npos) return url;
  const size_t at = url.rfind('@');
  const std::string rest = url.substr(at != std::string::npos && at > scheme ? at + 1 : scheme + 3);
  return url.substr(0, scheme + 3) + rest.substr(0, rest.find('?'));
}

}  // namespace koalition
