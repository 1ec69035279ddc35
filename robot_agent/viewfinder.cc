#include "robot_agent/viewfinder.h"

#include "common/api/robot_calls.h"
#include "common/vision/image_io.h"

namespace koalition {

void Viewfinder::Want() {
  const std::lock_guard lock(mutex_);
  wanted_until_seconds_ = clock_.Seconds() + kFreshFrameSeconds;
}

std::string Viewfinder::Latest() const {
  const std::lock_guard lock(mutex_);
  return clock_.Seconds() < std::min(wanted_until_seconds_, shown_seconds_ + kFreshFrameSeconds) ? jpeg_ : "";
}

bool Viewfinder::IsDue() const {
  const std::lock_guard lock(mutex_);
  return clock_.Seconds() < wanted_until_seconds_ && clock_.Seconds() > shown_seconds_ + 0.4;
}

void Viewfinder::Show(const cv::Mat& image, std::vector<Label> labels) {
  constexpr size_t kMaxBytes = 48 << 10;  // A report with more would be refused.
  const cv::Mat small = Shrink(image, 320);
  for (Label& label : labels) {
    for (cv::Point& point : label.outline) point = point * small.cols / image.cols;
  }
  const cv::Mat annotated = Annotated(small, labels);
  std::string jpeg = EncodeJpeg(annotated, 70);
  if (jpeg.size() > kMaxBytes) jpeg = EncodeJpeg(annotated, 10);
  const std::lock_guard lock(mutex_);
  jpeg_ = jpeg.size() > kMaxBytes ? "" : std::move(jpeg);
  shown_seconds_ = clock_.Seconds();
}

}  // namespace koalition
