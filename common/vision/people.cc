#include "common/vision/people.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <opencv2/objdetect.hpp>

namespace koalition {

bool ShowsPerson(const cv::Mat& image, const cv::Rect& box) {
  constexpr double kMinMargin = 0.9;
  if (box.height < 1.1 * box.width) return false;
  static const cv::HOGDescriptor detector = [] {
    cv::HOGDescriptor made;
    made.setSVMDetector(cv::HOGDescriptor::getDefaultPeopleDetector());
    return made;
  }();
  // The detector's window is 64x128, round a person who is about 96 pixels tall.
  const double scale = 96.0 / box.height;
  const cv::Size size(std::max(80, cvRound(box.width * scale) + 40), 136);
  const cv::Matx23d warp(scale, 0, size.width / 2.0 - scale * (box.x + box.width / 2.0),  //
                         0, scale, size.height / 2.0 - scale * (box.y + box.height / 2.0));
  cv::Mat window;
  cv::warpAffine(image, window, warp, size, cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  std::vector<cv::Point> found;
  detector.detect(window, found, kMinMargin, {4, 4});
  return !found.empty();
}

}  // namespace koalition
