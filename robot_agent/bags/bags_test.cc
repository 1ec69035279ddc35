#include <gmock/gmock.h>

#include <fstream>
#include <string>
#include <vector>

#include "common/base/random.h"
#include "robot_agent/frame_source.h"
#include "testing/helpers.h"
#include "testing/sample_bag.h"

namespace koalition {

namespace {

std::vector<Frame> ReadAll(FrameSource& source, int& faults) {
  std::vector<Frame> frames;
  for (FrameSource::Result result; !std::holds_alternative<FrameSource::End>(result = source.Next());)
    std::holds_alternative<Frame>(result) ? frames.push_back(std::get<Frame>(result)) : void(++faults);
  return frames;
}

TEST(Bags, ReadsEachKindOfChunkAndImageAndWhatACutShortFileHas) {
  const Scratch scratch;
  int faults = 0;
  ASSERT_OK(WriteFile(scratch / "a_0.mcap", SampleMcap()));
  EXPECT_ERROR(OpenSource(scratch.path(), 10), "one of /raw, /small");
  const std::vector<Frame> frames = ReadAll(*OpenSource(scratch.path(), 10, "/raw").value(), faults);
  ASSERT_EQ(frames.size(), 3);
  EXPECT_EQ(frames[2].seconds, 2);
  EXPECT_EQ(frames[2].image.at<cv::Vec3b>(0, 1), cv::Vec3b(0, 0, 255));
  EXPECT_EQ(ReadAll(*OpenSource(scratch.path(), 10, "small").value(), faults).at(0).image.at<cv::Vec3b>(0, 0),
            cv::Vec3b(255, 0, 0));
  EXPECT_EQ(faults, 0);
  ASSERT_OK(WriteFile(scratch / "a_1.mcap", SampleMcap().substr(0, SampleMcap().size() - 20)));
  EXPECT_EQ(ReadAll(*OpenSource(scratch.path(), 10, "/raw").value(), faults).size(), 5);
  EXPECT_EQ(faults, 1);
}

TEST(Bags, DamageGivesErrorsAndNoMoreFrames) {
  const Scratch scratch;
  SeededRandom random(1);
  int faults = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::string bag = SampleMcap();
    for (int i = 0; i <= trial % 3; ++i) bag[random.Below(bag.size())] = static_cast<char>(random.Next());
    std::ofstream(scratch / "a.mcap") << bag;
    if (const auto source = OpenSource(scratch / "a.mcap", 10, "/raw"); source.ok()) {
      EXPECT_LE(ReadAll(**source, faults).size(), 3);
    }
  }
  EXPECT_GT(faults, 100);
}

TEST(Bags, ReadsRealRecordings) {
  if (!Exists(KOALITION_SHARED_DATA "/bags")) GTEST_SKIP() << "there is no ../shared/data";
  int faults = 0;
  EXPECT_EQ(
      ReadAll(*OpenSource(KOALITION_SHARED_DATA "/bags/soccer_goal_12.mcap", 10).value(), faults).at(1).image.size(),
      cv::Size(640, 480));
  EXPECT_EQ(ReadAll(*OpenSource(KOALITION_SHARED_DATA "/bags/images.bag_0.db3", 10).value(), faults).at(0).image.size(),
            cv::Size(2, 2));
  EXPECT_EQ(faults, 0);
}

}  // namespace

}  // namespace koalition
