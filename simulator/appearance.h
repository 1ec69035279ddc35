#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "common/base/files.h"
#include "simulator/drawn_object.h"

namespace koalition {

// How a solid thing looks from each side, as pictures that the renderer stands upright. Thread-safe.
class Appearance {
 public:
  // BGRA, with the floor at the bottom edge and the thing's axis in the middle.
  using Side = cv::Mat4b;

  // `meters` is about the thing's longer side.
  static std::shared_ptr<const Appearance> Drawn(const DrawnObject& object, double meters);
  // From pictures on a plain ground that go once round it, in order of name. `x.mask.png` may be the outline of
  // `x.jpg`.
  static absl::StatusOr<std::shared_ptr<const Appearance>> Photographed(const Path& folder, double meters);
  static std::shared_ptr<const Appearance> OfRobot(double radius_meters);

  // `draw` gives each of `count` sides on canvases of one size. `meters` is the longer side of the first.
  Appearance(int count, std::function<cv::Mat4b(int)> draw, double meters);

  const Side& From(double azimuth) const;
  double pixel_meters() const { return pixel_meters_; }
  double radius_meters() const { return radius_meters_; }

 private:
  const std::function<cv::Mat4b(int)> draw_;
  double pixel_meters_ = 0;
  double radius_meters_ = 0;
  mutable std::mutex mutex_;
  mutable std::vector<Side> sides_;  // Each is drawn when it is first seen.
};

}  // namespace koalition
