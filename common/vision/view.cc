#include "common/vision/view.h"

#include <opencv2/imgproc.hpp>

#include "common/vision/image_io.h"

namespace koalition {
namespace {

// A hard edge against a flat colour would cost JPEG bytes, bleed into the object and attract SIFT features.
void SmearOutwards(Cutout& cutout) {
  cv::Mat weighted(cutout.picture.size(), CV_8UC4, cv::Scalar::all(0));
  cv::Mat opaque;
  cv::cvtColor(cutout.picture, opaque, cv::COLOR_BGR2BGRA);
  opaque.copyTo(weighted, cutout.mask);
  cv::Mat coarse;
  cv::resize(weighted, coarse, {(weighted.cols + 7) / 8, (weighted.rows + 7) / 8}, 0, 0, cv::INTER_AREA);
  const cv::Scalar mean = cv::mean(cutout.picture, cutout.mask);
  cv::Mat smear(coarse.size(), CV_8UC3);
  for (int i = 0; i < coarse.total(); ++i) {
    constexpr double kMeanWeight = 8;
    const cv::Vec4b sum = coarse.at<cv::Vec4b>(i);
    for (int c = 0; c < 3; ++c) {
      smear.at<cv::Vec3b>(i)[c] =
          cv::saturate_cast<uchar>((255.0 * sum[c] + kMeanWeight * mean[c]) / (sum[3] + kMeanWeight));
    }
  }
  cv::resize(smear, smear, cutout.picture.size());
  cutout.picture.copyTo(smear, cutout.mask);
  cutout.picture = smear;
}

}  // namespace

cv::Rect FullBox(const cv::Rect& box, cv::Size working_size, cv::Size full_size) {
  const auto scaled = [&](cv::Point point) {
    return cv::Point(point.x * full_size.width / working_size.width, point.y * full_size.height / working_size.height);
  };
  return {scaled(box.tl()), scaled(box.br())};
}

Cutout CutOut(const cv::Mat& image, cv::Size working_size, const Region& region, int max_side) {
  Cutout cutout{.picture = Shrink(image(FullBox(region.box, working_size, image.size())), max_side)};
  cv::resize(region.mask, cutout.mask, cutout.picture.size());
  cutout.mask = cutout.mask > 127;
  SmearOutwards(cutout);
  return cutout;
}

View MakeView(const Cutout& cutout, int max_keypoints) {
  return {cutout.picture.size(), DetectKeypoints(cutout.picture, cutout.mask, max_keypoints),
          Describe(cutout.picture, cutout.mask)};
}

}  // namespace koalition
