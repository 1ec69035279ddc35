#include "robot_agent/bags/ros_image.h"

#include <map>
#include <opencv2/imgproc.hpp>
#include <string>

#include "absl/strings/match.h"
#include "common/base/status.h"
#include "common/vision/image_io.h"
#include "robot_agent/bags/bag_file.h"

namespace koalition {

namespace {

struct Encoding {
  int type;
  int conversion;  // -1 for none.
};

// OpenCV names a Bayer pattern by the second row's second and third pixels, and ROS by the first four.
const std::map<std::string, Encoding> kEncodings = {{"bgr8", {CV_8UC3, -1}},
                                                    {"8UC3", {CV_8UC3, -1}},
                                                    {"rgb8", {CV_8UC3, cv::COLOR_RGB2BGR}},
                                                    {"bgra8", {CV_8UC4, cv::COLOR_BGRA2BGR}},
                                                    {"rgba8", {CV_8UC4, cv::COLOR_RGBA2BGR}},
                                                    {"mono8", {CV_8UC1, cv::COLOR_GRAY2BGR}},
                                                    {"8UC1", {CV_8UC1, cv::COLOR_GRAY2BGR}},
                                                    {"yuv422", {CV_8UC2, cv::COLOR_YUV2BGR_UYVY}},
                                                    {"uyvy", {CV_8UC2, cv::COLOR_YUV2BGR_UYVY}},
                                                    {"yuv422_yuy2", {CV_8UC2, cv::COLOR_YUV2BGR_YUY2}},
                                                    {"yuyv", {CV_8UC2, cv::COLOR_YUV2BGR_YUY2}},
                                                    {"bayer_rggb8", {CV_8UC1, cv::COLOR_BayerBG2BGR}},
                                                    {"bayer_bggr8", {CV_8UC1, cv::COLOR_BayerRG2BGR}},
                                                    {"bayer_gbrg8", {CV_8UC1, cv::COLOR_BayerGR2BGR}},
                                                    {"bayer_grbg8", {CV_8UC1, cv::COLOR_BayerGB2BGR}}};

absl::StatusOr<cv::Mat> DecodeRaw(ByteReader& reader) {
  const uint64_t height = reader.Number(4);
  const uint64_t width = reader.Number(4);
  const std::string name = std::string(reader.Counted().substr(0, 40)).c_str();
  reader.Number(1);
  const uint64_t step = reader.Number(4);
  const absl::string_view bytes = reader.Counted();
  RETURN_IF_ERROR(Require(reader.whole(), "the message is cut short"));
  RETURN_IF_ERROR(Require(kEncodings.contains(name), "the encoding '", name, "' is not one of 8-bit colour or grey"));
  const auto [type, conversion] = kEncodings.at(name);
  RETURN_IF_ERROR(Require(width > 0 && height > 0 && width * height <= kMaxImagePixels &&
                              step >= width * CV_MAT_CN(type) && bytes.size() == step * height &&
                              (type != CV_8UC2 || width % 2 == 0),
                          "the image's size does not fit its bytes"));
  const cv::Mat raw(static_cast<int>(height), static_cast<int>(width), type, const_cast<char*>(bytes.data()), step);
  cv::Mat image;
  conversion < 0 ? raw.copyTo(image) : cv::cvtColor(raw, image, conversion);
  return image;
}

}  // namespace

absl::StatusOr<cv::Mat> DecodeRosImage(absl::string_view payload, bool compressed) {
  std::string inflated;
  if (absl::StartsWith(payload, "\x28\xB5\x2F\xFD")) {
    ASSIGN_OR_RETURN(inflated, Unzstd(payload));
    payload = inflated;
  }
  RETURN_IF_ERROR(
      Require(payload.size() > 4 && payload[0] == 0 && payload[1] == 1, "the message is not little-endian CDR"));
  ByteReader reader(payload.substr(4), true);
  reader.Bytes(8);   // The header's time,
  reader.Counted();  // and its frame.
  if (!compressed) return DecodeRaw(reader);
  reader.Counted();
  return DecodeImage(reader.Counted());
}

}  // namespace koalition
