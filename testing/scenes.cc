#include "testing/scenes.h"

#include <opencv2/imgproc.hpp>

namespace koalition {

cv::Mat DrawRoom(uint64_t seed, cv::Size size) {
  SeededRandom random(seed);
  cv::Mat room(size, CV_8UC3, cv::Scalar(130, 140, 150));
  for (int i = 0; i < size.area() / 600; ++i) {
    const cv::Rect box{random.Below(size.width) - 20, random.Below(size.height) - 20, 4 + random.Below(70),
                       4 + random.Below(70)};
    const double level = random.Uniform(70, 170);
    const cv::Scalar colour{level + random.Uniform(-20, 20), level, level + random.Uniform(-20, 20)};
    cv::rectangle(room, box, colour, i % 3 == 0 ? 2 : cv::FILLED);
  }
  return room;
}

cv::Mat DrawPlace(int kind, uint64_t seed) {
  cv::RNG random(seed * 3 + kind + 1);
  cv::Mat picture(240, 320, CV_8UC3, cv::Scalar::all(128));
  for (int i = 0; i < 120; ++i) {
    const cv::Point at{random.uniform(0, 320), random.uniform(0, 240)};
    const int size = random.uniform(4, 12);
    const cv::Scalar shade = cv::Scalar::all(random.uniform(20, 235));
    if (kind == 2) cv::circle(picture, at, 2 * size, shade, cv::FILLED, cv::LINE_AA);
    if (kind < 2)
      cv::rectangle(picture, cv::Rect(at, kind == 0 ? cv::Size(size, 90) : cv::Size(120, size)), shade, cv::FILLED);
  }
  return picture;
}

Cutout DrawCutout(uint64_t object, double azimuth_degrees, uint64_t camera) {
  const DrawnObject drawn(object);
  const cv::Mat picture = DrawnCamera(camera).Shoot(&drawn, azimuth_degrees);
  const Segmentation segmentation = SegmentPicture(picture);
  return CutOut(picture, segmentation.size, segmentation.regions.at(0), DefaultProfile().cutout_side);
}

NewSighting DrawSighting(uint64_t object, double from_degrees, int views, uint64_t camera) {
  NewSighting sighting{.last_frame = views - 1};
  for (int i = 0; i < views; ++i) sighting.cutouts.push_back(DrawCutout(object, from_degrees + 20 * i, camera));
  return sighting;
}

}  // namespace koalition
