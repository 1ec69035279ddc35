#include "common/concepts/clutter.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "common/concepts/evidence.h"
#include "common/concepts/long_list.h"
#include "common/vision/camera_motion.h"
#include "common/vision/image_io.h"

namespace koalition {
namespace {

constexpr int kMaxSceneKeypoints = 2000;

std::optional<Placement> PlaceView(const View& view, const Keypoints& scene, int min_inliers) {
  // The ratio test needs many rivals to mean anything, so the view's features choose among the scene's.
  std::vector<Match> matches = RatioMatches(NearestSearch(view.keypoints.descriptors), scene, 0.8);
  if (matches.size() < min_inliers) return std::nullopt;
  for (Match& match : matches) std::swap(match.query, match.known);
  // The more matches there are, the more agree by chance.
  const std::optional<Placement> placement = Place(scene, view.keypoints, matches, 4, matches.size() >= 20);
  return placement && placement->inliers >= min_inliers + matches.size() / 10 ? placement : std::nullopt;
}

}  // namespace

bool SamePlace(const Detection& a, const Detection& b) {
  const cv::Rect first = cv::boundingRect(a.outline);
  const cv::Rect second = cv::boundingRect(b.outline);
  return std::max(Covered(first, second), Covered(second, first)) > 0.6;
}

std::vector<Detection> FindInClutter(const cv::Mat& picture, const cv::Rect& area, const Library& library,
                                     const ClutterOptions& options) {
  const int min_inliers = options.min_inliers;
  if (area.empty() || library.concepts.empty()) return {};
  const cv::Mat image = Shrink(picture(area), options.max_side);
  const double scale = 1.0 * area.width / image.cols;
  const Keypoints scene = DetectKeypoints(image, {}, kMaxSceneKeypoints);
  if (scene.size() < min_inliers) return {};

  std::vector<std::pair<int, Detection>> found;
  for (const ListedView& listed : LongList(scene, library)) {
    const std::shared_ptr<const Views> views = library.load(listed.sighting->id);
    if (listed.view >= views->size()) continue;
    const View& view = (*views)[listed.view];
    const std::optional<Placement> placement = PlaceView(view, scene, min_inliers);
    if (!placement) continue;
    Detection detection{{library.concepts[listed.known], Probability(0.5 * (placement->inliers - min_inliers + 3))}};
    const auto [width, height] = view.size;
    for (const cv::Point corner : {cv::Point(0, 0), {width, 0}, {width, height}, {0, height}}) {
      detection.outline.push_back(cv::Point(Moved(placement->homography, corner) * scale) + area.tl());
    }
    const bool sane =
        cv::isContourConvex(detection.outline) && Covered(cv::boundingRect(detection.outline), area) > 0.25;
    if (sane) found.emplace_back(placement->inliers, std::move(detection));
  }
  std::ranges::stable_sort(found, std::greater(), &std::pair<int, Detection>::first);
  std::vector<Detection> detections;
  for (auto& entry : found) {
    if (std::ranges::none_of(detections, [&](const Detection& better) { return SamePlace(entry.second, better); })) {
      detections.push_back(std::move(entry.second));
    }
  }
  return detections;
}

}  // namespace koalition
