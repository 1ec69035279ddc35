#include "common/concepts/recognition.h"

#include <algorithm>
#include <map>
#include <opencv2/imgproc.hpp>

#include "common/concepts/clutter.h"
#include "common/concepts/long_list.h"
#include "common/vision/image_io.h"
#include "common/vision/segmenter.h"

namespace koalition {
namespace {

Library NearestInColour(const Cutout& cutout, const Library& library) {
  constexpr size_t kCount = 8;
  const Signature own = Sign(cutout.picture, cutout.mask);
  std::multimap<float, std::shared_ptr<const Concept>> nearest;
  for (const size_t i : LongList(std::vector{own}, library)) {
    const std::shared_ptr<const Concept>& known = library.concepts[i];
    nearest.emplace(LeastOverViews(*known, [&](const Signature& other) { return ColourDistance(own, other); }), known);
    if (nearest.size() > kCount) nearest.erase(std::prev(nearest.end()));
  }
  Library shortlist{.load = library.load};
  for (const auto& [distance, known] : nearest) shortlist.concepts.push_back(known);
  return shortlist;
}

}  // namespace

std::vector<cv::Point> FullOutline(const Region& region, cv::Size working_size, cv::Size full_size) {
  std::vector<cv::Point> outline;
  cv::approxPolyDP(Outline(region), outline, 1, true);
  for (cv::Point& point : outline) point = FullBox({point, point}, working_size, full_size).tl();
  return outline;
}

std::vector<Detection> RecognizePicture(const cv::Mat& picture, const Classifier& classifier, const Profile& profile,
                                        const Library& library, CueChoice cues) {
  const Segmentation segmentation = SegmentPicture(picture);
  // SIFT also finds what has no outline of its own here: objects in clutter, touching, half hidden or on their side.
  const bool search = !profile.published_method && cues == CueChoice::kAll;
  std::vector<Detection> detections;
  for (const Region& region : segmentation.regions) {
    const Cutout cutout = CutOut(picture, segmentation.size, region, profile.cutout_side);
    const Recognition recognition = classifier.Recognize(cutout, library, cues);
    std::vector<Detection> found;
    if (!recognition.match && segmentation.plain && search) {
      // The other cues have said no, so it takes more matches to overrule them.
      found = FindInClutter(picture, FullBox(region.box, segmentation.size, picture.size()),
                            NearestInColour(cutout, library), {.max_side = 128, .min_inliers = 12});
    }
    // In clutter, most of what stands out is no object, so only the known ones are worth telling.
    if (found.empty() && (recognition.match || segmentation.plain)) {
      found.push_back({recognition, FullOutline(region, segmentation.size, picture.size())});
    }
    detections.insert(detections.end(), found.begin(), found.end());
  }
  if (!segmentation.plain && search) {
    for (Detection& found : FindInClutter(picture, {{}, picture.size()}, library)) {
      if (std::ranges::none_of(detections, [&](const Detection& other) { return SamePlace(found, other); }))
        detections.push_back(std::move(found));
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
