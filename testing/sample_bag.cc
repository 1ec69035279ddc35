#include "testing/sample_bag.h"

#include <lz4frame.h>
#include <zstd.h>

#include "common/vision/image_io.h"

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

}  // namespace

std::string SampleMcap() {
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

}  // namespace koalition
