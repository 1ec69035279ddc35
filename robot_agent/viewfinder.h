#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "common/base/clock.h"
#include "common/vision/drawing.h"

namespace koalition {

// A robot's latest annotated frame. It is drawn only while an operator is looking, and kept in memory only.
// Thread-safe.
class Viewfinder {
 public:
  explicit Viewfinder(const Clock& clock) : clock_(clock) {}

  // Has frames drawn for the next few seconds.
  void Want();
  // A JPEG, or nothing unless one is wanted and fresh.
  std::string Latest() const;

  // For perception.
  bool IsDue() const;
  void Show(const cv::Mat& image, std::vector<Label> labels);

 private:
  const Clock& clock_;
  mutable std::mutex mutex_;
  double wanted_until_seconds_ = -1;
  double shown_seconds_ = -1;
  std::string jpeg_;
};

}  // namespace koalition
