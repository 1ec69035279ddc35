#include "common/knowledge/landmark_codec.h"

#include <algorithm>
#include <string>

#include "common/base/status.h"
#include "common/base/text.h"
#include "common/journal/record.h"
#include "common/vision/image_io.h"

namespace koalition {

std::string EncodeLandmark(const LandmarkView& view) {
  v1::LandmarkBlob blob;
  blob.set_name(view.name);
  blob.set_picture(EncodeJpeg(view.cutout.picture, 95));
  blob.set_mask(EncodeMask(view.cutout.mask));
  blob.set_keypoints(PackKeypoints(view.keypoints));
  for (const cv::Matx22f& frame : view.frames) blob.mutable_frames()->Add(frame.val, frame.val + 4);
  blob.set_taught_pixels(view.taught_pixels);
  blob.set_width_meters(view.width_meters);
  return blob.SerializeAsString();
}

absl::StatusOr<LandmarkView> DecodeLandmark(const std::string& bytes) {
  constexpr size_t kMaxPixels = size_t{kLandmarkSide} * kLandmarkSide;
  const auto blob = Parsed<v1::LandmarkBlob>(bytes);
  RETURN_IF_ERROR(CheckName(blob.name()));
  LandmarkView view{.name = blob.name(),
                    .taught_pixels = blob.taught_pixels(),
                    .width_meters = blob.width_meters(),
                    .keypoints = UnpackKeypoints(blob.keypoints())};
  ASSIGN_OR_RETURN(view.cutout.picture, DecodeImage(blob.picture(), kMaxPixels));
  ASSIGN_OR_RETURN(const cv::Mat mask, DecodeImage(blob.mask(), kMaxPixels));
  view.cutout.mask = Grey(mask);
  RETURN_IF_ERROR(CheckLandmarkSize(mask.size()));
  RETURN_IF_ERROR(Require(mask.size() == view.cutout.picture.size() && view.keypoints.size() <= kMaxLandmarkKeypoints &&
                              blob.frames_size() == 4 * view.keypoints.size() && view.taught_pixels >= 16 &&
                              view.taught_pixels < 1e6 &&
                              std::ranges::all_of(blob.frames(), [](float value) { return std::abs(value) < 100; }),
                          "a landmark's parts do not fit together"));
  for (int i = 0; i < blob.frames_size(); i += 4) view.frames.emplace_back(blob.frames().data() + i);
  return view;
}

}  // namespace koalition
