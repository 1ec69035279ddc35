#include "simulator/poster.h"

#include <array>
#include <opencv2/imgproc.hpp>
#include <string>

#include "simulator/paint.h"

namespace koalition {

Poster::Poster(const Pose& pose, int number, SeededRandom& random)
    : pose(pose), name("poster" + std::to_string(number)) {
  const auto colour = [&](double low, double high) {
    const std::array n{random.Uniform(0, 360), random.Uniform(0.2, 0.9), random.Uniform(low, high)};
    return Colour(n[0], n[1], n[2]);
  };
  cv::Mat3b picture(160, 224);
  picture.setTo(colour(0.7, 1));
  for (int i = 0; i < 45; ++i) {
    const std::array n{random.Below(224), random.Below(160), 6 + random.Below(20), 6 + random.Below(20),
                       random.Below(180)};
    const cv::Scalar ink = i % 2 == 0 ? colour(0.1, 0.4) : colour(0.7, 1);
    if (i % 3 == 0) cv::ellipse(picture, {n[0], n[1]}, {n[2], n[3]}, n[4], 0, 360, ink, cv::FILLED, cv::LINE_AA);
    if (i % 3 == 1) cv::rectangle(picture, cv::Rect(n[0], n[1], 2 * n[2], n[3]), ink, cv::FILLED);
    if (i % 3 == 2)
      cv::putText(picture, std::string(1, static_cast<char>('A' + n[4] % 26)), {n[0], n[1]}, cv::FONT_HERSHEY_DUPLEX,
                  1.4, ink, 5, cv::LINE_AA);
  }
  sizes = {picture};
  sizes.resize(4);
  for (size_t i = 1; i < sizes.size(); ++i) cv::resize(sizes[i - 1], sizes[i], {}, 0.5, 0.5, cv::INTER_AREA);
}

}  // namespace koalition
