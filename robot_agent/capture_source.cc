#include "robot_agent/capture_source.h"

#include <fstream>
#include <opencv2/videoio.hpp>

#include "common/journal/store.h"
#include "common/vision/image_io.h"

namespace koalition {
namespace {

// Whether an AVI, MP4 or MOV file is shorter than its headers say. Frame counts cannot tell: a trimmed video, or one
// from a webcam that dropped frames, also has fewer than it claims.
bool IsCutShort(const std::string& path) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  const uint64_t size = file.tellg();
  std::string header(16, 0);
  for (uint64_t at = 0; file.seekg(static_cast<std::streamoff>(at)).read(header.data(), 16);) {
    if (header.starts_with("RIFF")) return DecodeNumber(std::string(header.rend() - 8, header.rend() - 4)) > size;
    if (at == 0 && header.substr(4, 4) != "ftyp") break;
    uint64_t box = DecodeNumber(header.substr(0, 4));
    if (box == 1) box = DecodeNumber(header.substr(8));
    if (box < 8) break;
    if (box > size - at) return header.substr(4, 4) == "mdat";
    at += box;
  }
  return false;
}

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
    video_ = kind == Capture::kVideo;
    cut_short_ = video_ && IsCutShort(source);
    // Up to 4.6, OpenCV turns a phone's portrait video the wrong way.
    upside_down_ = CV_VERSION_MAJOR == 4 && CV_VERSION_MINOR <= 6 &&
                   cvRound(capture_.get(cv::CAP_PROP_ORIENTATION_META)) % 180 != 0;
    if (kind == Capture::kVideo)
      length_ = static_cast<int64_t>(std::clamp(capture_.get(cv::CAP_PROP_FRAME_COUNT), 0.0, 1e9));
    return absl::OkStatus();
  }

  Result Next() override {
    constexpr int kMaxDamagedFrames = 300;
    if (!capture_.isOpened()) return End();
    if (image_.empty()) {
      // A damaged frame fails just as the end does, so only a later frame tells them apart.
      int failures = 0;
      while (failures < (video_ ? kMaxDamagedFrames : 1) && !Read()) ++failures;
      if (image_.empty()) {
        capture_.release();
        if (next_ > 0 && !cut_short_) return End();
        return absl::DataLossError(absl::StrCat(name_, ": cannot read frame ", next_, " or any after it"));
      }
      if (failures > 0)
        return absl::DataLossError(absl::StrCat(name_, ": damaged at frame ", std::exchange(next_, next_ + failures)));
    }
    if (upside_down_) cv::flip(image_, image_, -1);
    const int64_t index = next_++;
    return Frame{std::exchange(image_, cv::Mat()), {}, index, static_cast<double>(index) / frames_per_second_};
  }

  int64_t length() const override { return length_; }

 private:
  bool Read() {
    try {
      if (capture_.read(image_) && image_.type() == CV_8UC3) return true;
    } catch (const cv::Exception&) {
    }
    image_.release();
    return false;
  }

  std::string name_;
  cv::VideoCapture capture_;
  double frames_per_second_ = kDefaultFramesPerSecond;
  int64_t length_ = 0;
  bool video_ = false;
  bool cut_short_ = false;
  bool upside_down_ = false;
  cv::Mat image_;  // Read, and not yet returned.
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
