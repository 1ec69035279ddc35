#include "common/landmarks/comparison.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <opencv2/imgproc.hpp>
#include <span>
#include <vector>

#include "common/vision/camera_motion.h"
#include "common/vision/image_io.h"

namespace koalition {

namespace {

constexpr int kCell = 8;
constexpr int kReach = 2;  // Few landmarks are quite flat.
constexpr float kTextured = 9;
constexpr float kCorrelated = 0.72F;
constexpr float kSameColour = 0.2F;

struct Patch {
  Patch(const cv::Mat1b& grey, cv::Point corner) {
    for (int y = 0; y < kCell; ++y) std::copy_n(grey[corner.y + y] + corner.x, kCell, &values[y * kCell]);
    const int squares = Dot(*this);
    for (const int value : values) sum += value;
    variance = static_cast<float>(squares * kCell * kCell - sum * sum);
  }

  int Dot(const Patch& other) const {
    return std::inner_product(values.begin(), values.end(), other.values.begin(), 0);
  }
  float Correlation(const Patch& other) const {
    return static_cast<float>(Dot(other) * kCell * kCell - sum * other.sum) /
           std::sqrt((variance + 4096) * (other.variance + 4096));
  }
  float Contrast() const { return std::sqrt(variance) / (kCell * kCell); }

  std::array<int16_t, kCell * kCell> values{};
  int sum = 0;
  float variance = 0;
};

cv::Vec3f MeanColour(const cv::Mat3b& picture, cv::Point corner) {
  cv::Vec3i sum;
  for (int i = 0; i < kCell * kCell; ++i) sum += cv::Vec3i(picture(corner.y + i / kCell, corner.x + i % kCell));
  return cv::Vec3f(sum) / (kCell * kCell);
}

// Hue and saturation, which shade changes little.
cv::Vec2f Chroma(const cv::Vec3f& bgr) {
  return cv::Vec2f(bgr[2] - bgr[1], (bgr[2] + bgr[1]) / 2 - bgr[0]) / (std::max({bgr[0], bgr[1], bgr[2]}) + 40);
}

struct Measured {
  cv::Point2f at;
  float correlation = -1;
  float contrast[2];  // The landmark's, and the scene's.
  cv::Vec3f colour[2];
};

// The factor for each channel that turns the scene's light into the landmark's. Pale cells tell most.
cv::Vec3f WhiteBalance(const std::vector<Measured>& cells) {
  cv::Vec3f sums[2] = {cv::Vec3f::all(30), cv::Vec3f::all(30)};
  for (const Measured& cell : cells) {
    if (cell.correlation < kCorrelated || cell.contrast[0] < kTextured) continue;
    const auto saturation = static_cast<float>(cv::norm(Chroma(cell.colour[0])));
    for (const int side : {0, 1}) sums[side] += cell.colour[side] / (1 + 30 * saturation * saturation);
  }
  return cv::Vec3f(sums[0].div(sums[1]).val);
}

}  // namespace

float PixelResidual(const Level& level, const Scene& scene, const cv::Matx33d& homography) {
  cv::Mat3b pictures[2] = {level.picture.clone(), scene.Warp(homography * level.to_cutout, level.picture.size(), true)};
  if (scene.colourless()) cv::cvtColor(Grey(level.picture), pictures[0], cv::COLOR_GRAY2BGR);
  for (cv::Mat3b& picture : pictures) cv::GaussianBlur(picture, picture, {3, 3}, 0);
  struct Pixel {
    cv::Vec3f own;
    cv::Vec3f seen;
    float error = 0;
  };
  std::vector<Pixel> pixels;
  for (int i = 0; i < level.mask.total(); ++i) {
    if (level.mask(i) != 0) pixels.push_back({pictures[0](i), pictures[1](i)});
  }
  float residual = 1;
  for (size_t round = 0, kept = pixels.size(); round < 4 && kept > 0; ++round) {
    Pixel mean;
    for (const Pixel& pixel : std::span(pixels).first(kept))
      mean.own += pixel.own / static_cast<float>(kept), mean.seen += pixel.seen / static_cast<float>(kept);
    float spread = 1;
    float shared = 0;
    for (const Pixel& pixel : std::span(pixels).first(kept))
      spread += (pixel.own - mean.own).dot(pixel.own - mean.own),
          shared += (pixel.own - mean.own).dot(pixel.seen - mean.seen);
    const float gain = std::max(0.1F, shared / spread);
    for (Pixel& pixel : pixels)
      pixel.error =
          static_cast<float>(cv::norm(pixel.seen - mean.seen - gain * (pixel.own - mean.own), cv::NORM_L2SQR));
    kept = pixels.size() * 7 / 10;
    std::ranges::nth_element(pixels, pixels.begin() + static_cast<ptrdiff_t>(kept), {}, &Pixel::error);
    float errors = 0;
    for (const Pixel& pixel : std::span(pixels).first(kept)) errors += pixel.error + 4;
    residual = std::sqrt(errors / spread) / gain;
  }
  // With no colour to go by, more things fit.
  return std::min(residual * (scene.colourless() ? 1.3F : 1), 2.0F);
}

Likeness CompareAligned(const Level& level, const Scene& scene, const cv::Matx33d& homography) {
  const cv::Matx33d to_scene = homography * level.to_cutout;
  const cv::Mat3b seen =
      scene.Warp(to_scene * Shift({-kReach, -kReach}), level.picture.size() + cv::Size(2 * kReach, 2 * kReach), true);
  const cv::Mat1b greys[2] = {Grey(level.picture), Grey(seen)};
  const cv::Point first(level.mask.cols % kCell / 2, level.mask.rows % kCell / 2);
  std::vector<Measured> measured;
  for (int y = first.y; y + kCell <= level.mask.rows; y += kCell) {
    for (int x = first.x; x + kCell <= level.mask.cols; x += kCell) {
      Measured cell{Moved(to_scene, {x + 3.5, y + 3.5})};
      if (level.mask(y + 2, x + 2) == 0 || level.mask(y + 5, x + 5) == 0 ||
          !cv::Rect2f({}, cv::Size2f(scene.grey().size())).contains(cell.at))
        continue;
      const Patch own(greys[0], {x, y});
      cv::Point best(x + kReach, y + kReach);
      for (int i = 0; i < 25 && own.Contrast() >= kTextured; ++i) {
        const cv::Point shift(i % 5 - kReach, i / 5 - kReach);
        const cv::Point corner = cv::Point(x + kReach, y + kReach) + shift;
        const float correlation =
            own.Correlation(Patch(greys[1], corner)) - 0.02F * static_cast<float>(shift.dot(shift));
        if (correlation > cell.correlation) cell.correlation = correlation, best = corner;
      }
      cell.contrast[0] = own.Contrast();
      cell.contrast[1] = Patch(greys[1], best).Contrast();
      cell.colour[0] = MeanColour(level.picture, {x, y});
      cell.colour[1] = MeanColour(seen, best);
      measured.push_back(cell);
    }
  }

  const cv::Vec3f balance = WhiteBalance(measured);
  const cv::Point2d middle = cv::Point(level.mask.size() / 2);
  const cv::Point2d at = Moved(to_scene, middle);
  Likeness likeness{.cell_pixels = static_cast<float>(
                        std::sqrt(std::abs((Moved(to_scene, middle + cv::Point2d(kCell, 0)) - at)
                                               .cross(Moved(to_scene, middle + cv::Point2d(0, kCell)) - at))))};
  // A grey camera's picture has no colour to disagree with.
  const bool grey = scene.colourless();

  for (const Measured& cell : measured) {
    const cv::Vec3f colour = cell.colour[1].mul(balance);
    const float error = grey ? 0 : static_cast<float>(cv::norm(Chroma(colour) - Chroma(cell.colour[0])));
    const bool same_shade = std::abs(std::log((cv::norm(colour) + 60) / (cv::norm(cell.colour[0]) + 60))) < 0.3;
    const bool plain = cell.contrast[1] * balance[1] < 1.5F * kTextured;
    Likeness::Outcome outcome = plain ? Likeness::kHidden : Likeness::kContradicted;
    if (error < kSameColour && same_shade) outcome = Likeness::kBlurred;
    if (cell.correlation >= kCorrelated) outcome = error < kSameColour ? Likeness::kMatched : Likeness::kRecoloured;
    if (cell.contrast[0] < kTextured)
      outcome = plain && error < kSameColour && same_shade ? Likeness::kPlainKept : Likeness::kPlainLost;
    likeness.cells.push_back({cell.at, outcome, cell.correlation, error});
  }
  return likeness;
}

}  // namespace koalition
