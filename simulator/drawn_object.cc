#include "simulator/drawn_object.h"

#include <algorithm>
#include <numbers>
#include <opencv2/imgproc.hpp>

#include "common/base/random.h"
#include "common/motion/pose.h"
#include "simulator/paint.h"

namespace koalition {
namespace {

cv::Mat DrawLabel(SeededRandom& random, uint64_t variant) {
  const auto draw = [&](double low, double high) { return static_cast<int>(random.Uniform(low, high)); };
  const double hue = random.Uniform(0, 360);
  const double second_hue = hue + random.Uniform(60, 300);
  const double saturation = random.Uniform(0.3, 0.85);
  const std::array inks = {Colour(second_hue, 0.8, 0.8), Colour(second_hue + 40, 0.6, 0.4), Colour(hue, 0.1, 0.9)};
  cv::Mat label(160, 480, CV_8UC3, Colour(hue, saturation, random.Uniform(0.55, 0.85)));
  for (int band = draw(1, 4); band > 0; --band) {
    const int top = draw(0, 150);
    label.rowRange(top, std::min(label.rows, top + draw(5, 30))) = inks[random.Below(inks.size())];
  }
  if (variant != 0) random = SeededRandom(random.Next() + variant);
  for (int mark = 0; mark < 22; ++mark) {
    // Braces fix the order of the draws, which a call's arguments would leave to the compiler.
    const std::array<int, 6> n{draw(10, 440), draw(20, 150), draw(5, 20), draw(5, 20), draw(0, 3), draw(0, 3)};
    const cv::Point at(n[0], n[1]);
    if (n[5] == 0) cv::ellipse(label, at, {n[2], n[3]}, n[0], 0, 360, inks[n[4]], cv::FILLED, cv::LINE_AA);
    if (n[5] == 1) cv::rectangle(label, cv::Rect(at, cv::Size(n[2], n[3])), inks[n[4]], cv::FILLED);
    const std::string word{static_cast<char>(draw('A', 'Z')), static_cast<char>(draw('a', 'z'))};
    if (n[5] == 2) cv::putText(label, word, at, cv::FONT_HERSHEY_DUPLEX, 0.5 + n[2] / 30.0, inks[n[4]], 2, cv::LINE_AA);
  }
  cv::GaussianBlur(label, label, {}, 0.8);
  return label;
}

}  // namespace

DrawnObject::DrawnObject(uint64_t seed, uint64_t variant) {
  SeededRandom random(seed);
  for (double& radius : profile_) radius = random.Chance(0.5) ? 1 : random.Uniform(0.4, 1);
  aspect_ = random.Uniform(0.55, 1.35);
  depth_ = random.Uniform(0.65, 1);
  label_ = DrawLabel(random, variant);
}

double DrawnObject::Radius(double height) const {
  const double at = std::clamp(height, 0.0, 0.999) * static_cast<double>(profile_.size() - 1);
  const auto knot = static_cast<size_t>(at);
  return std::lerp(profile_[knot], profile_[knot + 1], (1 - std::cos(kPi * (at - std::floor(at)))) / 2);
}

cv::Mat DrawnObject::Paint(cv::Mat& image, cv::Point2d centre, double size, double azimuth_degrees) const {
  const double azimuth = azimuth_degrees * kPi / 180;
  const double height = size / std::max(1.0, aspect_);
  const double half_width = height * aspect_ / 2 * std::hypot(std::cos(azimuth), depth_ * std::sin(azimuth));
  cv::Mat mask = cv::Mat::zeros(image.size(), CV_8U);
  for (int y = 0; y < image.rows; ++y) {
    const double v = (y - centre.y) / height + 0.5;
    if (v < 0 || v >= 1) continue;
    const double reach = half_width * Radius(v);
    for (int x = std::max(0, cvCeil(centre.x - reach)); x < std::min<double>(image.cols, centre.x + reach); ++x) {
      const double angle = std::asin(std::clamp((x - centre.x) / reach, -1.0, 1.0));
      const double turn = (angle + azimuth) / (2 * kPi);
      const int u = static_cast<int>((turn - std::floor(turn)) * label_.cols) % label_.cols;
      image.at<cv::Vec3b>(y, x) =
          label_.at<cv::Vec3b>(static_cast<int>(v * label_.rows), u) * (0.72 + 0.33 * std::cos(angle + 0.3));
      mask.at<uchar>(y, x) = 255;
    }
  }
  return mask;
}

}  // namespace koalition
