#include <gmock/gmock.h>
#include <lz4frame.h>
#include <zstd.h>

#include <fstream>
#include <string>
#include <vector>

#include "common/base/random.h"
#include "common/vision/image_io.h"
#include "robot_agent/frame_source.h"
#include "testing/helpers.h"

namespace koalition {

namespace {

std::string Number(uint64_t value, size_t size) { return {reinterpret_cast<const char*>(&value), size}; }
std::string Text(const std::string& text, size_t size = 4) { return Number(text.size(), size) + text; }
std::string Record(int opcode, const std::string& body) { return Number(opcode, 1) + Text(body, 8); }

std::string Chunk(const std::string& compression, const std::string& records) {
  std::string packed(records.size() + 1000, 0);
  if (compression == "zstd")
    packed.resize(ZSTD_compress(packed.data(), packed.size(), records.data(), records.size(), 1));
  if (compression == "lz4")
    packed.resize(LZ4F_compressFrame(packed.data(), packed.size(), records.data(), records.size(), nullptr));
  return Record(6, std::string(28, 0) + Text(compression) + Text(compression.empty() ? records : packed, 8));
}

// Three red frames on /raw, a second apart, and a blue one on /small.
std::string Bag() {
  const std::string header = Number(0x100, 4) + Number(0, 8) + Text(std::string("cam\0", 4));
  const std::string raw = header + Number(1, 4) + Number(2, 4) + Text(std::string("rgb8\0", 5)) + Number(0, 3) +
                          Number(8, 4) + Text(std::string("\xFF\0\0\xFF\0\0--", 8));
  const std::string small = header + Text(std::string("png\0", 4)) + Text(EncodePng(cv::Mat3b(2, 2, {255, 0, 0})));
  const auto channel = [](int id, const char* type, const char* topic) {
    return Record(3, Number(id, 2) + Text(type) + Text("ros2msg") + Text("")) +
           Record(4, Number(id, 2) + Number(id, 2) + Text(topic) + Text("cdr") + Text(""));
  };
  const auto message = [](int id, uint64_t second, const std::string& payload) {
    return Record(5, Number(id, 6) + Number(second * 1'000'000'000, 8) + Number(0, 8) + payload);
  };
  return "\x89MCAP0\r\n" + Chunk("zstd", channel(1, "sensor_msgs/msg/Image", "/raw") + message(1, 7, raw)) +
         Chunk("lz4", message(1, 8, raw)) +
         Chunk("", channel(2, "sensor_msgs/msg/CompressedImage", "/small") + message(2, 8, small)) +
         message(1, 9, raw) + Record(15, Number(0, 4));
}

std::vector<Frame> ReadAll(FrameSource& source, int& faults) {
  std::vector<Frame> frames;
  for (FrameSource::Result result; !std::holds_alternative<FrameSource::End>(result = source.Next());)
    std::holds_alternative<Frame>(result) ? frames.push_back(std::get<Frame>(result)) : void(++faults);
  return frames;
}

TEST(Bags, ReadsEachKindOfChunkAndImageAndWhatACutShortFileHas) {
  const Scratch scratch;
  int faults = 0;
  ASSERT_OK(WriteFile(scratch / "a_0.mcap", Bag()));
  EXPECT_ERROR(OpenSource(scratch.path(), 10), "one of /raw, /small");
  const std::vector<Frame> frames = ReadAll(*OpenSource(scratch.path(), 10, "/raw").value(), faults);
  ASSERT_EQ(frames.size(), 3);
  EXPECT_EQ(frames[2].seconds, 2);
  EXPECT_EQ(frames[2].image.at<cv::Vec3b>(0, 1), cv::Vec3b(0, 0, 255));
  EXPECT_EQ(ReadAll(*OpenSource(scratch.path(), 10, "small").value(), faults).at(0).image.at<cv::Vec3b>(0, 0),
            cv::Vec3b(255, 0, 0));
  EXPECT_EQ(faults, 0);
  ASSERT_OK(WriteFile(scratch / "a_1.mcap", Bag().substr(0, Bag().size() - 20)));
  EXPECT_EQ(ReadAll(*OpenSource(scratch.path(), 10, "/raw").value(), faults).size(), 5);
  EXPECT_EQ(faults, 1);
}

TEST(Bags, DamageGivesErrorsAndNoMoreFrames) {
  const Scratch scratch;
  SeededRandom random(1);
  int faults = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::string bag = Bag();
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
