#include "common/vision/segmenter.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "common/vision/depth_regions.h"
#include "common/vision/difference.h"
#include "common/vision/ground.h"
#include "common/vision/image_io.h"

namespace koalition {
namespace {

// The share of a changed region's outline that is a sharper edge now than in the background. It is high for an object
// that has come, low for the hole where one has left, and near a half for parallax.
double OutlineSupport(const Region& region, const cv::Mat& image, const cv::Mat& expected) {
  const cv::Rect box = Grown(region.box, 3) & cv::Rect({}, image.size());
  const cv::Mat now = Morph(EdgeStrength(image(box)), cv::MORPH_DILATE, 3);
  const cv::Mat before = Morph(EdgeStrength(expected(box)), cv::MORPH_DILATE, 3);
  const cv::Rect inner(1, 1, image.cols - 2, image.rows - 2);
  double votes = 0;
  int count = 0;
  for (const cv::Point point : Outline(region)) {
    if (!inner.contains(point)) continue;
    const double a = now.at<uchar>(point - box.tl()) + 2;
    const double b = before.at<uchar>(point - box.tl()) + 2;
    votes += a > 1.2 * b ? 1 : b > 1.2 * a ? 0 : 0.5;
    ++count;
  }
  return count > 0 ? votes / count : 0.5;
}

void Supersede(Region better, std::vector<Region>& regions) {
  std::erase_if(regions, [&](const Region& other) { return Covered(other.box, better.box) > 0.5; });
  better.doubtful = true;
  regions.push_back(std::move(better));
}

// Where part of an object matches the background, the rest falls into pieces. The small ones are no objects.
void DropFragments(std::vector<Region>& regions) {
  const std::vector<Region> all = regions;
  std::erase_if(regions, [&](const Region& piece) {
    return std::ranges::any_of(all, [&](const Region& whole) {
      return !whole.cut_by_edge && piece.area < 0.3 * whole.area && Covered(piece.box, Grown(whole.box, 4)) > 0.3;
    });
  });
}

bool SegmentOnPlainGround(const cv::Mat& image, Segmentation& result, Background* background) {
  const std::optional<cv::Mat> ground = PlainGround(image);
  if (!ground) return false;
  result.plain = true;
  result.regions = FindRegions(Foreground(image, *ground, false), MinObjectArea(image.size()));
  // A pool of light or a stain has no sharp outline.
  std::erase_if(result.regions, [&](const Region& region) { return OutlineSupport(region, image, *ground) < 0.6; });
  if (background != nullptr) background->Reset(*ground);
  return true;
}

}  // namespace

Segmentation Segmenter::Segment(const Frame& frame) {
  const cv::Mat image = Shrink(frame.image, kWorkingSide);
  Segmentation result{.size = image.size()};
  const double seconds = frame.seconds - std::exchange(previous_seconds_, frame.seconds);
  if (!frame.depth.empty()) {
    cv::Mat depth;
    cv::resize(frame.depth, depth, image.size(), 0, 0, cv::INTER_NEAREST);
    result.regions = DepthRegions(depth);
  } else if (SegmentOnPlainGround(image, result, &background_)) {
    parallax_.Reset();
  } else {
    FindChanges(image, seconds, result);
  }
  DropFragments(result.regions);
  return result;
}

void Segmenter::FindChanges(const cv::Mat& image, double seconds, Segmentation& result) {
  constexpr double kObjectSupport = 0.56;
  constexpr double kClearSupport = 0.66;
  constexpr double kSureSupport = 0.8;
  constexpr double kGhostSupport = 0.35;
  constexpr double kAbsorbAfterSeconds = 3;
  const std::optional<Background::Expectation> expected = background_.Expect(image);
  if (!expected || unclear_seconds_.size() != image.size()) unclear_seconds_ = cv::Mat::zeros(image.size(), CV_32F);
  if (!expected) {
    background_.Reset(image);
    parallax_.Reset();
    return FollowStandingOut(image, cv::Mat::zeros(image.size(), CV_8U), result);
  }
  result.step = expected->step;
  result.still = !expected->moved;
  const cv::Mat changed = Foreground(image, expected->image, expected->moved);
  cv::Mat objects = cv::Mat::zeros(image.size(), CV_8U);
  cv::Mat ghosts = cv::Mat::zeros(image.size(), CV_8U);
  for (Region& region : FindRegions(changed, MinObjectArea(image.size()))) {
    const double support = OutlineSupport(region, image, expected->image);
    if (support < kGhostSupport) ghosts(region.box) |= region.mask;
    // Doubtful outlines are usual only where parallax can cause them.
    if (support < (expected->moved ? kClearSupport : kObjectSupport) || Solidity(region) < 0.35) continue;
    // Among other changes, a doubtful outline is that of a piece of something larger that has moved.
    const int nearby = cv::countNonZero(changed(Grown(region.box, 10) & cv::Rect({}, image.size()))) - region.area;
    region.doubtful = support < kSureSupport;
    if (region.doubtful && !region.cut_by_edge && nearby > 0.2 * region.area) continue;
    if (!region.cut_by_edge) objects(region.box) |= region.mask;
    result.regions.push_back(std::move(region));
  }
  const cv::Mat unexplained = changed & ~objects;
  unclear_seconds_ += seconds;
  unclear_seconds_.setTo(0, ~unexplained);
  // With the camera on the move, most of what is unclear is parallax, and it only grows.
  const cv::Mat stale = ghosts | (unclear_seconds_ > (expected->moved ? 0.1 : 1) * kAbsorbAfterSeconds);
  background_.Learn(image, *expected, Morph(changed & ~stale, cv::MORPH_DILATE, 7), Morph(stale, cv::MORPH_DILATE, 7));
  FollowStandingOut(image, unexplained, result);
  if (!parallax_.following() && !std::ranges::all_of(result.regions, &Region::cut_by_edge)) return parallax_.Reset();
  if (std::optional<Region> solid = parallax_.Find(image, result.step)) Supersede(*std::move(solid), result.regions);
}

// An object that was there from the start is part of the background, so it never shows as a clean change. It gives
// itself away by moving against the scene, by parallax or otherwise, which a poster on a wall does not.
void Segmenter::FollowStandingOut(const cv::Mat& image, const cv::Mat& unexplained, Segmentation& result) {
  const std::vector<cv::Rect> before = std::exchange(followed_, {});
  if (before.empty() && cv::countNonZero(unexplained) < MinObjectArea(image.size()) / 2) return;
  for (Region& region : StandingOut(image)) {
    const bool known = std::ranges::any_of(
        before, [&](const cv::Rect& box) { return Covered(box, region.box) > 0.6 && Covered(region.box, box) > 0.6; });
    if (!known && cv::countNonZero(unexplained(region.box) & region.mask) < 0.25 * region.area) continue;
    followed_.push_back(region.box);
    Supersede(std::move(region), result.regions);
  }
}

Segmentation SegmentPicture(const cv::Mat& picture) {
  const cv::Mat image = Shrink(picture, kWorkingSide);
  Segmentation result{.size = image.size()};
  if (!SegmentOnPlainGround(image, result, nullptr)) result.regions = StandingOut(image);
  DropFragments(result.regions);
  return result;
}

}  // namespace koalition
