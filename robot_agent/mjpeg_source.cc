#include "robot_agent/mjpeg_source.h"

#include <unistd.h>

#include <array>
#include <cerrno>

#include "common/vision/image_io.h"

namespace koalition {
namespace {

constexpr int kMarker = 0xFF;
constexpr int kStart = 0xD8;
constexpr int kEnd = 0xD9;

class MjpegSource : public FrameSource {
 public:
  MjpegSource(int descriptor, double frames_per_second)
      : descriptor_(descriptor), frames_per_second_(frames_per_second) {}

  Result Next() override {
    if (!std::exchange(started_, false) && !SkipToStart()) {
      if (next_++ > 0) return End();
      return absl::InvalidArgumentError("standard input holds no JPEG picture");
    }
    Frame frame{.index = next_, .seconds = static_cast<double>(next_) / frames_per_second_};
    absl::StatusOr<cv::Mat> image = DecodeImage(ReadPicture());
    RETURN_IF_ERROR(About(absl::StrCat("frame ", next_++, " of standard input"), image.status()));
    frame.image = *std::move(image);
    return frame;
  }

 private:
  // The next byte, or -1 at the end.
  int Take() {
    while (taken_ == filled_) {
      const ssize_t count = read(descriptor_, buffer_.data(), buffer_.size());
      if (count == 0 || (count < 0 && errno != EINTR)) return -1;
      taken_ = 0;
      filled_ = std::max<ssize_t>(count, 0);
    }
    return buffer_[taken_++];
  }

  bool SkipToStart() {
    for (int previous = 0, byte = Take(); byte >= 0; previous = std::exchange(byte, Take())) {
      if (previous == kMarker && byte == kStart) return true;
    }
    return false;
  }

  // Follows the markers, because a header may hold a thumbnail with an end marker of its own. A picture that was cut
  // short ends where the next one starts.
  std::string ReadPicture() {
    std::string picture = "\xFF\xD8";
    const auto copy = [&] {
      const int byte = picture.size() < kMaxImageBytes ? Take() : -1;
      if (byte >= 0) picture += static_cast<char>(byte);
      return byte;
    };
    for (int byte = copy(); byte >= 0; byte = copy()) {
      if (byte != kMarker) continue;
      while (byte == kMarker) byte = copy();
      started_ = byte == kStart;
      if (started_ || byte == kEnd) break;
      const bool has_length = byte >= 0xC0 && (byte < 0xD0 || byte > kEnd);
      if (!has_length) continue;
      const int high = copy();
      for (int left = high * 256 + copy() - 2; left > 0 && copy() >= 0;) --left;
    }
    return picture;
  }

  const int descriptor_;
  const double frames_per_second_;
  std::array<unsigned char, 1 << 16> buffer_{};
  size_t taken_ = 0;
  size_t filled_ = 0;
  bool started_ = false;  // The next picture's start marker has been read.
  int64_t next_ = 0;
};

}  // namespace

std::unique_ptr<FrameSource> MakeMjpegSource(int descriptor, double frames_per_second) {
  return std::make_unique<MjpegSource>(descriptor, frames_per_second);
}

}  // namespace koalition
