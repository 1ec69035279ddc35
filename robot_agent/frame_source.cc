#include "robot_agent/frame_source.h"

#include <sys/stat.h>
#include <unistd.h>

#include "common/vision/image_io.h"
#include "robot_agent/bags/bag_source.h"
#include "robot_agent/capture_source.h"
#include "robot_agent/live_source.h"
#include "robot_agent/mjpeg_source.h"

namespace koalition {
namespace {

class FolderSource : public FrameSource {
 public:
  FolderSource(std::vector<ImageFile> files, double frames_per_second)
      : files_(std::move(files)), frames_per_second_(frames_per_second) {}

  Result Next() override {
    if (next_ == length()) return End();
    Frame frame{.index = next_, .seconds = static_cast<double>(next_) / frames_per_second_};
    const ImageFile& file = files_[next_++];
    ASSIGN_OR_RETURN(frame.image, ReadImage(file.colour));
    if (!file.depth.empty()) {
      ASSIGN_OR_RETURN(frame.depth, ReadDepth(file.depth));
    }
    return frame;
  }

  int64_t length() const override { return std::ssize(files_); }

 private:
  const std::vector<ImageFile> files_;
  const double frames_per_second_;
  int64_t next_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<FrameSource>> OpenSource(const std::string& source, double frames_per_second,
                                                        const std::string& topic) {
  RETURN_IF_ERROR(
      Require(frames_per_second >= 0.01 && frames_per_second <= 1000, "the frame rate must be from 0.01 to 1000"));
  struct stat facts {};
  if (source == "-") {
    RETURN_IF_ERROR(Require(isatty(STDIN_FILENO) == 0, "standard input is a terminal; pipe MJPEG into it"));
    const auto open = [frames_per_second] { return MakeMjpegSource(STDIN_FILENO, frames_per_second); };
    if (fstat(STDIN_FILENO, &facts) == 0 && S_ISREG(facts.st_mode)) return open();
    return OpenLive(open, Feed::kPipe);
  }
  if (source.starts_with("rtsp://") || source.starts_with("rtsps://")) {
    return OpenLive([source] { return OpenCapture(source, Capture::kStream); }, Feed::kCamera);
  }
  if (stat(source.c_str(), &facts) != 0) return SystemError(WithoutPassword(source));
  if (S_ISCHR(facts.st_mode))
    return OpenLive([source] { return OpenCapture(source, Capture::kDevice); }, Feed::kCamera);
  if (const std::vector<Path> files = BagFiles(source); !files.empty()) return OpenBag(files, topic);
  if (S_ISDIR(facts.st_mode)) {
    ASSIGN_OR_RETURN(std::vector<ImageFile> files, ListImages(source));
    return std::make_unique<FolderSource>(std::move(files), frames_per_second);
  }
  RETURN_IF_ERROR(Require(S_ISREG(facts.st_mode), source, " is not a file, a folder or a camera"));
  RETURN_IF_ERROR(Require(!HasImageExtension(source), source,
                          " is one picture; give its folder, or use `koalition concepts teach`"));
  return OpenCapture(source, Capture::kVideo);
}

}  // namespace koalition
