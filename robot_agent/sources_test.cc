#include <fcntl.h>

#include "common/base/worker.h"
#include "common/vision/image_io.h"
#include "robot_agent/annotator.h"
#include "robot_agent/live_source.h"
#include "robot_agent/mjpeg_source.h"
#include "testing/helpers.h"
#include "testing/scenes.h"

namespace koalition {
namespace {

// A letter for each result: f for a frame, and x for a fault.
std::string Drain(FrameSource& source) {
  std::string results;
  for (FrameSource::Result result; !std::holds_alternative<FrameSource::End>(result = source.Next());) {
    results += std::holds_alternative<Frame>(result) ? 'f' : 'x';
  }
  return results;
}

TEST(Mjpeg, SplitsAStreamAndGoesOnAfterACutFrame) {
  const Scratch scratch;
  const std::string jpeg = EncodeJpeg(DrawRoom(1), 80);
  const std::string with_thumbnail = std::string(jpeg).insert(2, std::string("\xFF\xE2\0\6\xFF\xD8\xFF\xD9", 8));
  ASSERT_OK(WriteFile(scratch / "stream", jpeg + "--frame\r\n\r\n" + with_thumbnail + jpeg.substr(0, 3000) + jpeg));
  const Descriptor file(open((scratch / "stream").c_str(), O_RDONLY));
  EXPECT_EQ(Drain(*MakeMjpegSource(file.get(), 10)), "ffxf");
}

TEST(Video, ReadsWhatTheAnnotatorWroteAndNamesATruncation) {
  const Scratch scratch;
  const Path path = scratch / "día 1.avi";
  {
    Annotator annotator(path, 10);
    for (int i = 0; i < 20; ++i) ASSERT_OK(annotator.Write(DrawRoom(i), ""));
  }
  EXPECT_EQ(Drain(*OpenSource(path, 10).value()), std::string(20, 'f'));
  std::filesystem::resize_file(path, std::filesystem::file_size(path) / 2);
  EXPECT_THAT(Drain(*OpenSource(path, 10).value()), testing::EndsWith("fx"));
}

// Gives three frames, and is then lost.
class ShortLivedCamera : public FrameSource {
 public:
  Result Next() override { return left_-- > 0 ? Result(Frame()) : End(); }

 private:
  int left_ = 3;
};

TEST(Live, DropsStaleFramesAndReopensALostCamera) {
  const auto openings = std::make_shared<std::atomic<int>>(0);
  const auto open = [openings]() -> absl::StatusOr<std::unique_ptr<FrameSource>> {
    if (const int n = ++*openings; n == 1 || n == 3) return std::make_unique<ShortLivedCamera>();
    return absl::UnavailableError("unplugged");
  };
  const auto source = OpenLive(open, Feed::kCamera).value();
  ASSERT_TRUE(WaitUntil([&] { return *openings >= 4; }, 60));
  // Six frames came, and nobody took them in time.
  for (int loss = 0; loss < 2; ++loss) EXPECT_ERROR(std::get<absl::Status>(source->Next()), "lost the camera");
  EXPECT_TRUE(std::holds_alternative<FrameSource::NothingYet>(source->Next()));
}

TEST(Sources, NameWhatIsWrongButNoPassword) {
  EXPECT_ERROR(OpenSource("/dev/video99", 10), "No such file");
  EXPECT_ERROR(OpenSource("/dev/null", 10), "cannot open the camera");
  EXPECT_EQ(OpenSource("rtsp://me:hunter2@127.0.0.1:1/a?token=b", 10).status().message(),
            "rtsp://127.0.0.1:1/a: cannot open the camera");
}

}  // namespace
}  // namespace koalition
