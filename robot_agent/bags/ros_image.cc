#include "robot_agent/bags/ros_image.h"

#include <string>

#include "absl/strings/match.h"
#include "common/base/status.h"
#include "common/vision/image_io.h"
#include "common/vision/raw_image.h"
#include "robot_agent/bags/bag_file.h"

namespace koalition {

namespace {

absl::StatusOr<cv::Mat> DecodeRaw(ByteReader& reader) {
  const uint64_t height = reader.Number(4);
  const uint64_t width = reader.Number(4);
  const std::string name = std::string(reader.Counted().substr(0, 40)).c_str();
  reader.Number(1);
  const uint64_t step = reader.Number(4);
  const absl::string_view bytes = reader.Counted();
  RETURN_IF_ERROR(Require(reader.whole(), "the message is cut short"));
  return DecodeRawImage({name, width, height, step, bytes});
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
