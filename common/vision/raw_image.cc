#include "common/vision/raw_image.h"

#include <map>
#include <opencv2/imgproc.hpp>

#include "common/base/status.h"
#include "common/vision/image_io.h"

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

// A copy, because the bytes may not be aligned.
absl::StatusOr<cv::Mat> Pixels(const RawImage& raw, int type) {
  const uint64_t row_bytes = raw.width * CV_ELEM_SIZE(type);
  const uint64_t step = raw.step == 0 ? row_bytes : raw.step;
  RETURN_IF_ERROR(Require(raw.width > 0 && raw.height > 0 && raw.width * raw.height <= kMaxImagePixels &&
                              step >= row_bytes && raw.bytes.size() == step * raw.height &&
                              (type != CV_8UC2 || raw.width % 2 == 0),
                          "the image's size does not fit its bytes"));
  cv::Mat pixels(static_cast<int>(raw.height), static_cast<int>(raw.width), type);
  for (int y = 0; y < pixels.rows; ++y) raw.bytes.copy(pixels.ptr<char>(y), row_bytes, y * step);
  return pixels;
}

}  // namespace

absl::StatusOr<cv::Mat> DecodeRawImage(const RawImage& raw) {
  RETURN_IF_ERROR(Require(kEncodings.contains(raw.encoding), "the encoding '", raw.encoding,
                          "' is not one of 8-bit colour or grey"));
  const auto [type, conversion] = kEncodings.at(raw.encoding);
  ASSIGN_OR_RETURN(cv::Mat image, Pixels(raw, type));
  if (conversion >= 0) cv::cvtColor(image, image, conversion);
  return image;
}

absl::StatusOr<cv::Mat> DecodeRawDepth(const RawImage& raw) {
  const bool meters = raw.encoding == "32FC1";
  RETURN_IF_ERROR(Require(meters || raw.encoding == "16UC1" || raw.encoding == "mono16", "the encoding '", raw.encoding,
                          "' is not 16UC1, mono16 or 32FC1"));
  ASSIGN_OR_RETURN(cv::Mat depth, Pixels(raw, meters ? CV_32F : CV_16U));
  if (meters) {
    cv::patchNaNs(depth);
    depth.setTo(0, depth > 65);
    depth.convertTo(depth, CV_16U, 1000);
  }
  return depth.setTo(0, depth == 65535);
}

}  // namespace koalition
