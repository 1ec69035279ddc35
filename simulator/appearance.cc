#include "simulator/appearance.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <utility>
#include <vector>

#include "common/motion/pose.h"
#include "common/vision/image_io.h"
#include "common/vision/segmenter.h"

namespace koalition {
namespace {

constexpr int kCanvas = 136;

cv::Mat4b WithAlpha(const cv::Mat& picture, const cv::Mat& mask) {
  cv::Mat4b side;
  cv::merge(std::vector{picture, mask}, side);
  return side;
}

cv::Rect BoxOf(const cv::Mat4b& side) {
  cv::Mat alpha;
  cv::extractChannel(side, alpha, 3);
  return cv::boundingRect(alpha);
}

absl::StatusOr<cv::Mat4b> ReadSide(const Path& path) {
  ASSIGN_OR_RETURN(cv::Mat picture, ReadImage(path));
  picture = Shrink(picture, 2 * kCanvas);
  cv::Mat mask;
  if (const Path outline = Path(path).replace_extension(".mask.png"); Exists(outline)) {
    ASSIGN_OR_RETURN(mask, ReadImage(outline));
    cv::extractChannel(mask, mask, 0);
    cv::resize(mask, mask, picture.size());
    return WithAlpha(picture, mask > 127);
  }
  // Turntable pictures are often cropped to the object.
  cv::copyMakeBorder(picture, picture, 16, 16, 16, 16, cv::BORDER_CONSTANT, cv::mean(picture(cv::Rect(0, 0, 1, 1))));
  const Segmentation found = SegmentPicture(picture);
  RETURN_IF_ERROR(Require(!found.regions.empty(), path.string(), " shows no object on a plain ground"));
  mask = cv::Mat::zeros(picture.size(), CV_8U);
  found.regions[0].mask.copyTo(mask(found.regions[0].box));
  return WithAlpha(picture, mask);
}

}  // namespace

Appearance::Appearance(int count, std::function<cv::Mat4b(int)> draw, double meters)
    : draw_(std::move(draw)), sides_(count) {
  int longest = 1;
  int widest = 1;
  for (int i = 0; i < 4; ++i) {
    const Side& side = From(kPi / 4 * i);
    longest = std::max({longest, side.cols, side.rows});
    widest = std::max(widest, side.cols);
  }
  pixel_meters_ = meters / longest;
  radius_meters_ = widest * pixel_meters_ / 2;
}

const Appearance::Side& Appearance::From(double azimuth) const {
  const int count = static_cast<int>(sides_.size());
  const int index = (cvRound(Wrapped(azimuth) / (2 * kPi) * count) + count) % count;
  const std::lock_guard lock(mutex_);
  if (sides_[index].empty()) {
    const cv::Mat4b canvas = draw_(index);
    sides_[index] = canvas(BoxOf(canvas) | cv::Rect(canvas.cols / 2, canvas.rows / 2, 2, 2)).clone();
  }
  return sides_[index];
}

std::shared_ptr<const Appearance> Appearance::Drawn(const DrawnObject& object, double meters) {
  const auto draw = [object](int side) {
    cv::Mat picture(kCanvas, kCanvas, CV_8UC3, cv::Scalar::all(128));
    const cv::Mat mask = object.Paint(picture, {kCanvas / 2.0, kCanvas / 2.0}, kCanvas - 8, 5 * side);
    return WithAlpha(picture, mask);
  };
  return std::make_shared<Appearance>(72, draw, meters);
}

absl::StatusOr<std::shared_ptr<const Appearance>> Appearance::Photographed(const Path& folder, double meters) {
  ASSIGN_OR_RETURN(const std::vector<ImageFile> files, ListImages(folder));
  std::vector<cv::Mat4b> sides;
  for (const ImageFile& file : files) {
    if (file.colour.stem().extension() == ".mask") continue;
    ASSIGN_OR_RETURN(sides.emplace_back(), ReadSide(file.colour));
  }
  RETURN_IF_ERROR(Require(!sides.empty(), folder.string(), " has only masks"));
  return std::make_shared<Appearance>(
      sides.size(), [sides](int side) { return sides[side]; }, meters);
}

std::shared_ptr<const Appearance> Appearance::OfRobot(double radius_meters) {
  const auto draw = [](int) {
    cv::Mat4b side = cv::Mat4b::zeros(100, 120);
    cv::rectangle(side, cv::Rect(0, 45, 120, 40), {40, 150, 190, 255}, cv::FILLED);
    cv::rectangle(side, cv::Rect(48, 0, 24, 46), {70, 70, 70, 255}, cv::FILLED);
    for (const int x : {20, 60, 100}) cv::circle(side, {x, 84}, 15, {30, 30, 30, 255}, cv::FILLED);
    return side;
  };
  return std::make_shared<Appearance>(1, draw, 2 * radius_meters);
}

}  // namespace koalition
