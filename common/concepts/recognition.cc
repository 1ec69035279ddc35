#include "common/concepts/recognition.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "common/concepts/clutter.h"
#include "common/vision/image_io.h"
#include "common/vision/segmenter.h"

namespace koalition {

std::vector<cv::Point> FullOutline(const Region& region, cv::Size working_size, cv::Size full_size) {
  std::vector<cv::Point> outline;
  cv::approxPolyDP(Outline(region), outline, 1, true);
  for (cv::Point& point : outline) point = FullBox({point, point}, working_size, full_size).tl();
  return outline;
}

std::vector<Detection> RecognizePicture(const cv::Mat& picture, const Classifier& classifier, const Profile& profile,
                                        const Library& library, CueChoice cues) {
  const Segmentation segmentation = SegmentPicture(picture);
  std::vector<Detection> detections;
  std::vector<cv::Rect> unnamed;
  for (const Region& region : segmentation.regions) {
    const Cutout cutout = CutOut(picture, segmentation.size, region, profile.cutout_side);
    const Recognition recognition = classifier.Recognize(cutout, library, cues);
    // In clutter, most of what stands out is no object, so only the known ones are worth telling.
    if (recognition.match || segmentation.plain) {
      detections.push_back({recognition, FullOutline(region, segmentation.size, picture.size())});
    }
    if (!recognition.match) unnamed.push_back(FullBox(region.box, segmentation.size, picture.size()));
  }

  // SIFT also finds what has no outline of its own here: objects in clutter, touching, half hidden or on their side.
  if (!profile.published_method && cues == CueChoice::kAll) {
    cv::Rect area = segmentation.plain ? cv::Rect() : cv::Rect({}, picture.size());
    for (const cv::Rect& box : unnamed) area |= box;
    // On a plain ground the other cues have already said no, so it takes more matches to overrule them.
    for (Detection& found : FindInClutter(picture, area, segmentation.plain ? 12 : 6, library)) {
      const auto overlaps = [&](const Detection& other) { return SamePlace(found, other); };
      std::erase_if(detections, [&](const Detection& other) { return !other.recognition.match && overlaps(other); });
      if (std::ranges::none_of(detections, overlaps)) detections.push_back(std::move(found));
    }
  }
  std::erase_if(detections,
                [](const Detection& found) { return found.recognition.match && found.recognition.match->ignored; });
  std::ranges::stable_sort(detections, std::greater(), [](const Detection& found) { return found.recognition.score; });
  return detections;
}

absl::StatusOr<Cutout> SubjectOf(absl::string_view image_file) {
  ASSIGN_OR_RETURN(const cv::Mat picture, DecodeImage(image_file));
  RETURN_IF_ERROR(Require(std::min(picture.cols, picture.rows) >= 16, "the picture is under 16 pixels on a side"));
  const Segmentation segmentation = SegmentPicture(picture);
  if (!segmentation.plain) {
    const Region whole{.box = {{}, segmentation.size}, .mask = cv::Mat(segmentation.size, CV_8U, cv::Scalar(255))};
    return CutOut(picture, segmentation.size, whole, kMaxCutoutSide);
  }
  RETURN_IF_ERROR(Require(!segmentation.regions.empty(), "the picture shows only a plain ground"));
  return CutOut(picture, segmentation.size, segmentation.regions[0], kMaxCutoutSide);
}

}  // namespace koalition
