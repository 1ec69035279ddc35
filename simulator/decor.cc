#include "simulator/decor.h"

#include <opencv2/imgproc.hpp>
#include <vector>

#include "simulator/paint.h"

namespace koalition {
namespace {

void Mottle(cv::Mat3b& texture, int grain, double strength, SeededRandom& random) {
  cv::Mat noise(texture.size() / grain, CV_16S);
  cv::RNG(random.Next()).fill(noise, cv::RNG::NORMAL, 0, strength);
  cv::resize(noise, noise, texture.size());
  cv::merge(std::vector{noise, noise, noise}, noise);
  cv::add(texture, noise, texture, cv::noArray(), CV_8U);
  cv::GaussianBlur(texture, texture, {}, 0.7);
}

cv::Scalar AnyColour(SeededRandom& random, double saturation, double low, double high) {
  const std::array n{random.Uniform(0, 360), random.Uniform(0.03, saturation), random.Uniform(low, high)};
  return Colour(n[0], n[1], n[2]);
}

// Returns its width.
int DrawFitting(RoomKind kind, cv::Mat3b& wall, int x, SeededRandom& random) {
  const auto draw = [&](double low, double high) { return static_cast<int>(random.Uniform(low, high)); };
  const cv::Scalar colour = AnyColour(random, 0.5, 0.3, 0.7);
  if (kind == RoomKind::kCorridor) {
    cv::rectangle(wall, cv::Rect(x, 0, 56, 130), colour, cv::FILLED);
    cv::rectangle(wall, cv::Rect(x, 0, 56, 130), colour * 0.5, 3);
    return 56 + draw(40, 120);
  }
  if (kind == RoomKind::kHall) {
    const std::array n{draw(70, 120), draw(15, 50)};
    cv::rectangle(wall, cv::Rect(x, n[1], n[0], 100), Colour(205, 0.2, 0.95), cv::FILLED);
    for (int pane = 0; pane < 3; ++pane)
      cv::rectangle(wall, cv::Rect(x + pane * n[0] / 3, n[1], n[0] / 3, 100), colour * 0.6, 2);
    return n[0] + draw(10, 60);
  }
  const int width = draw(30, 70);
  if (random.Chance(0.4)) {
    cv::rectangle(wall, cv::Rect(x, draw(35, 80), width, width * 2 / 3), colour, cv::FILLED);
    return width + draw(5, 40);
  }
  const int shelves = draw(2, 6);
  cv::rectangle(wall, cv::Rect(x, 0, width, 22 * shelves + 3), colour * 0.6, cv::FILLED);
  for (int i = 0; i < shelves * (width / 5 - 1); ++i) {
    const cv::Rect book(x + 3 + i / shelves * 5, 3 + i % shelves * 22, 4, draw(10, 19));
    cv::rectangle(wall, book, AnyColour(random, 0.7, 0.3, 0.9), cv::FILLED);
  }
  return width + draw(5, 40);
}

cv::Mat3b DrawFloor(RoomKind kind, SeededRandom& random) {
  const cv::Scalar colour = AnyColour(random, 0.35, 0.3, 0.7);
  cv::Mat3b floor(128, 128);
  floor.setTo(colour);
  const bool plain = random.Chance(0.35);
  const cv::Size tile = kind == RoomKind::kRoom   ? cv::Size(64, 8)
                        : kind == RoomKind::kHall ? cv::Size(64, 64)
                                                  : cv::Size(32, 32);
  for (int i = 0; !plain && i < 128 * 128 / tile.area(); ++i) {
    const cv::Rect place({i * tile.width % 128, i * tile.width / 128 * tile.height}, tile);
    floor(place).setTo(colour * random.Uniform(0.9, 1.1));
    cv::rectangle(floor, place, colour * 0.8);
  }
  Mottle(floor, 4, plain ? 4 : 2, random);
  return floor;
}

}  // namespace

Decor DrawDecor(RoomKind kind, SeededRandom& random) {
  Decor decor{cv::Mat3b(256, 1024), DrawFloor(kind, random), cv::Vec3b::all(215)};
  const cv::Scalar paint = AnyColour(random, 0.25, 0.65, 0.92);
  decor.wall.setTo(paint);
  if (kind == RoomKind::kCorridor && random.Chance(0.7)) decor.wall.rowRange(52, 57).setTo(paint * 0.6);
  decor.wall.rowRange(0, 5).setTo(AnyColour(random, 0.3, 0.2, 0.6));
  for (int x = random.Below(60); x < decor.wall.cols - 60;) x += DrawFitting(kind, decor.wall, x, random);
  Mottle(decor.wall, 16, 2.5, random);
  return decor;
}

}  // namespace koalition
