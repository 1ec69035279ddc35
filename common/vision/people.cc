#include "common/vision/people.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <opencv2/objdetect.hpp>

#include "common/vision/image_io.h"
#include "common/vision/view.h"

namespace koalition {
namespace {

// The detector's window is 64x128, with the person in this part of it.
const cv::Rect kBody(20, 18, 24, 92);

const cv::HOGDescriptor& Detector() {
  static const cv::HOGDescriptor detector = [] {
    cv::HOGDescriptor made;
    made.setSVMDetector(cv::HOGDescriptor::getDefaultPeopleDetector());
    return made;
  }();
  return detector;
}

// The detector's best margin on the region, or 0.
double Margin(const Surroundings& look) {
  if (look.picture.empty()) return 0;
  const cv::Rect box = cv::boundingRect(look.mask);
  double best = 0;
  // People who overlap in the picture make one region, taller than each of them.
  for (const double share : {1.0, 0.8, 0.64, 0.5}) {
    const double scale = kBody.height / (share * std::max(1, box.height));
    const cv::Size inner(cvRound(box.width * scale), cvRound(box.height * scale));
    if (inner.width > 600) break;
    const cv::Size size(std::max(72, inner.width + 48), std::max(128, inner.height + 44));
    const cv::Point corner((size - inner) / 2);
    const cv::Matx23d warp(scale, 0, corner.x - scale * box.x, 0, scale, corner.y - scale * box.y);
    cv::Mat window;
    cv::Mat mask;
    cv::warpAffine(look.picture, window, warp, size, cv::INTER_LINEAR, cv::BORDER_REPLICATE);
    cv::warpAffine(look.mask, mask, warp, size, cv::INTER_NEAREST);
    std::vector<cv::Point> found;
    std::vector<double> margins;
    Detector().detect(window, found, margins, best, {8, 8});
    for (size_t i = 0; i < found.size(); ++i) {
      // Someone in the background does not count.
      if (cv::mean(mask((kBody + found[i]) & cv::Rect({}, size)))[0] > 140) best = std::max(best, margins[i]);
    }
  }
  return best;
}

}  // namespace

Surroundings CropSurroundings(const cv::Mat& image, cv::Size working_size, const Region& region) {
  // The detector takes some bottles for people, but a bottle is convex.
  if (Solidity(region) > 0.92) return {};
  const cv::Rect box = Grown(region.box, region.box.height / 4 + 1) & cv::Rect({}, working_size);
  Surroundings look{Shrink(image(FullBox(box, working_size, image.size())), 256).clone(),
                    cv::Mat::zeros(box.size(), CV_8U)};
  region.mask.copyTo(look.mask(region.box - box.tl()));
  cv::resize(look.mask, look.mask, look.picture.size(), 0, 0, cv::INTER_NEAREST);
  return look;
}

double PersonMargin(const std::vector<const Surroundings*>& looks) {
  const size_t count = std::min<size_t>(5, looks.size());
  double sum = 0;
  for (size_t i = 0; i < count; ++i) sum += Margin(*looks[(2 * i + 1) * looks.size() / (2 * count)]);
  return sum / static_cast<double>(std::max<size_t>(1, count));
}

}  // namespace koalition
