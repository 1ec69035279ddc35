#include "common/landmarks/landmark.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <opencv2/imgproc.hpp>
#include <optional>
#include <utility>
#include <vector>

#include "common/base/status.h"
#include "common/vision/camera_motion.h"
#include "common/vision/difference.h"
#include "common/vision/image_io.h"
#include "common/vision/region.h"

namespace koalition {

namespace {

// As ASIFT does (Morel and Yu 2009): turned by `degrees`, and then squashed to 1 / `tilt` of its width.
void AddKeypoints(LandmarkView& view, double degrees, double tilt, int count) {
  const cv::Mat& picture = view.cutout.picture;
  const cv::RotatedRect turned({}, picture.size(), static_cast<float>(degrees));
  const cv::Size size = Grown(turned.boundingRect(), 4).size();
  const double cosine = std::cos(degrees * CV_PI / 180);
  const double sine = std::sin(degrees * CV_PI / 180);
  const cv::Matx33d turn = Shift(cv::Point(size / 2)) * cv::Matx33d(cosine, -sine, 0, sine, cosine, 0, 0, 0, 1) *
                           Shift(-cv::Point(picture.size() / 2));
  const cv::Size squashed(cvRound(size.width / tilt), size.height);
  const auto warp = [&](const cv::Mat& image, int border) {
    cv::Mat warped;
    cv::warpAffine(image, warped, turn.get_minor<2, 3>(0, 0), size, cv::INTER_LINEAR, border);
    cv::resize(warped, warped, squashed, 0, 0, cv::INTER_AREA);
    return warped;
  };
  const cv::Mat inside = Morph(warp(view.cutout.mask, cv::BORDER_CONSTANT) > 250, cv::MORPH_ERODE, 5);
  const Keypoints found = DetectKeypoints(warp(picture, cv::BORDER_REPLICATE), inside, count);
  const cv::Matx33d forth = Scaling(size, squashed) * turn;
  for (size_t i = 0; i < found.size(); ++i) {
    const cv::Point2f axis = found.axes[i] / found.axes[i].dot(found.axes[i]);
    view.keypoints.Append(Moved(forth.inv(), found.points[i]), found.descriptor(i));
    view.frames.push_back(cv::Matx22f(axis.x, axis.y, -axis.y, axis.x) * cv::Matx22f(forth.get_minor<2, 2>(0, 0)));
  }
}

}  // namespace

absl::StatusOr<Cutout> CutOutLandmark(const cv::Mat& picture, std::optional<cv::Rect> box) {
  const cv::Rect whole({}, picture.size());
  const bool sane =
      !box || std::max({std::abs(1.0 * box->x), std::abs(1.0 * box->y), 1.0 * box->width, 1.0 * box->height}) < 1e8;
  RETURN_IF_ERROR(Require(!box || (sane && !box->empty() && (*box & whole) == *box),
                          "the box must lie within the picture, which is ", whole.width, "x", whole.height));
  const cv::Mat small = Shrink(picture, kLandmarkSide);
  const cv::Mat3b pixels = small;
  const std::array corners = {pixels(0, 0), pixels(0, small.cols - 1), pixels(small.rows - 1, 0),
                              pixels(small.rows - 1, small.cols - 1)};
  const bool plain = std::ranges::all_of(
      corners, [&](cv::Vec3i corner) { return cv::norm(corner - cv::Vec3i(corners[0]), cv::NORM_L1) < 20; });
  std::vector<cv::Point> hull;
  if (plain && !box) {
    cv::Mat difference;
    cv::absdiff(small, cv::Scalar(corners[0]), difference);
    cv::transform(difference, difference, cv::Matx13f(1, 1, 1));
    cv::findNonZero(Morph(difference > 45, cv::MORPH_OPEN, 3), hull);
  }
  if (hull.empty()) return Cutout{picture(box.value_or(whole)), cv::Mat1b(box.value_or(whole).size(), 255)};
  cv::convexHull(std::vector(hull), hull);
  cv::Mat mask = cv::Mat::zeros(small.size(), CV_8U);
  cv::fillConvexPoly(mask, hull, 255);
  cv::resize(mask, mask, picture.size(), 0, 0, cv::INTER_NEAREST);
  const cv::Rect subject = Grown(cv::boundingRect(mask), std::max(picture.cols, picture.rows) / 100) & whole;
  return Cutout{picture(subject), mask(subject)};
}

absl::Status CheckLandmarkSize(cv::Size size) {
  return Require(std::min(size.width, size.height) >= std::max({size.width / 8, size.height / 8, 16}),
                 "the landmark is under 16 pixels across, or over 8 times as long as it is wide");
}

absl::StatusOr<LandmarkView> MakeLandmarkView(const Cutout& cutout) {
  LandmarkView view{.cutout = {Shrink(cutout.picture, kLandmarkSide).clone(), Shrink(cutout.mask, kLandmarkSide) > 127},
                    .taught_pixels = static_cast<float>(std::max(cutout.mask.cols, cutout.mask.rows))};
  const cv::Size size = view.cutout.mask.size();
  RETURN_IF_ERROR(CheckLandmarkSize(size));
  cv::Mat smooth;
  cv::GaussianBlur(view.cutout.picture, smooth, {}, 1);
  RETURN_IF_ERROR(Require(cv::countNonZero(EdgeStrength(smooth) > 20) > size.width + size.height,
                          "the picture is blank: it has too few edges to be found by"));
  AddKeypoints(view, 0, 1, 280);
  for (const double degrees : {0, 45, 90, 135})
    AddKeypoints(view, degrees, 2, degrees == 0 || degrees == 90 ? 100 : 60);
  return view;
}

std::vector<cv::Point2f> Sight::Outline() const {
  const cv::Rect2d box(cv::Point2d(-0.5, -0.5), cv::Size2d(view->cutout.mask.size()));
  std::vector<cv::Point2f> corners;
  for (const cv::Point2d corner : {box.tl(), {box.br().x, box.y}, box.br(), {box.x, box.br().y}})
    corners.emplace_back(Moved(homography, corner));
  return corners;
}

double Sight::Area() const { return cv::contourArea(Outline(), true); }

void KeepBest(std::vector<Sight>& sights, size_t count, double factor) {
  std::ranges::stable_sort(sights, std::greater(), &Sight::score);
  for (const Sight& sight : std::exchange(sights, {})) {
    if (sights.size() < count && std::ranges::none_of(sights, [&](const Sight& better) {
          return std::abs(std::log(sight.Area() / better.Area())) < std::log(factor) && Overlap(sight, better);
        }))
      sights.push_back(sight);
  }
}

bool Overlap(const Sight& a, const Sight& b) {
  std::vector<cv::Point2f> shared;
  return cv::intersectConvexConvex(a.Outline(), b.Outline(), shared) > 0.55 * std::min(a.Area(), b.Area());
}

}  // namespace koalition
