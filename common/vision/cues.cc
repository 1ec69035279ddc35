#include "common/vision/cues.h"

#include <algorithm>
#include <numbers>
#include <numeric>
#include <opencv2/imgproc.hpp>
#include <span>

namespace koalition {
namespace {

constexpr int kSide = kThumbnailSide;
constexpr int kDirections = 8;
constexpr float kUnit = 512;       // A cue of length 1, in byte values.
constexpr float kBlackLevel = 16;  // Added before taking logs, so that noise in the dark stays small.
using Directions = cv::Vec<float, kDirections>;

// The object, centred and scaled into kSide x kSide.
struct Canvas {
  cv::Mat_<cv::Vec3f> colour;  // Logs of brightness, red over green, and yellow over blue.
  cv::Mat_<float> cover;       // The share of each pixel that is on the object.
  cv::Vec3f mean;
  bool grey = false;
};

uint8_t Byte(float value) { return cv::saturate_cast<uint8_t>(value); }

Canvas Normalise(const cv::Mat& picture, const cv::Mat& mask) {
  // The outermost pixels are mixed with the background.
  cv::Mat inner;
  cv::erode(mask, inner, cv::Mat(), {-1, -1}, 1, cv::BORDER_CONSTANT, 0);
  if (cv::countNonZero(inner) < 16) inner = cv::Mat(mask.size(), CV_8U, cv::Scalar(255));
  const cv::Moments moments = cv::moments(inner, true);
  const double spread_x = std::sqrt(moments.mu20 / moments.m00 + 1);
  const double spread_y = std::sqrt(moments.mu02 / moments.m00 + 1);
  // Mostly stretch to a square, which hides a change of viewpoint, but keep a trace of the proportions.
  const double reach_x = 2.15 * std::pow(spread_x, 0.875) * std::pow(spread_y, 0.125);
  const double reach_y = 2.15 * std::pow(spread_y, 0.875) * std::pow(spread_x, 0.125);
  const cv::Matx23d warp(reach_x / kSide, 0, moments.m10 / moments.m00 - reach_x,  //
                         0, reach_y / kSide, moments.m01 / moments.m00 - reach_y);
  cv::Mat opaque;
  cv::Mat weighted(picture.size(), CV_8UC4, cv::Scalar::all(0));
  cv::cvtColor(picture, opaque, cv::COLOR_BGR2BGRA);
  opaque.copyTo(weighted, inner);
  if (const double step = std::max(reach_x, reach_y) / kSide; step > 1.6) {
    cv::GaussianBlur(weighted, weighted, {}, step / 2, 0, cv::BORDER_CONSTANT);
  }
  cv::Mat warped;
  cv::warpAffine(weighted, warped, warp, {2 * kSide, 2 * kSide}, cv::INTER_LINEAR | cv::WARP_INVERSE_MAP);
  warped.convertTo(warped, CV_32F);
  cv::Mat_<cv::Vec4f> sharp;
  cv::Mat_<cv::Vec4f> soft;
  cv::resize(warped, sharp, {kSide, kSide}, 0, 0, cv::INTER_AREA);
  cv::GaussianBlur(sharp, soft, {7, 7}, 2);

  Canvas canvas{.colour = cv::Mat_<cv::Vec3f>(kSide, kSide), .cover = cv::Mat_<float>(kSide, kSide)};
  cv::Mat_<cv::Vec4f> levels(kSide, kSide);
  for (int i = 0; i < kSide * kSide; ++i) {
    // Just outside the object, colour continues that inside, so that the outline is no edge.
    const cv::Vec4f sum = sharp(i) + soft(i) * (12 / (soft(i)[3] + 1e-3F));
    const cv::Vec4f bgr = sum * (255 / (sum[3] + 1e-3F));
    levels(i) = cv::Vec4f(bgr[0], bgr[1], bgr[2], 0.114F * bgr[0] + 0.587F * bgr[1] + 0.299F * bgr[2]) +
                cv::Vec4f::all(kBlackLevel);
    canvas.cover(i) = sharp(i)[3] / 255;
  }
  cv::log(levels, levels);
  float total = 1e-3F;
  float tint = 0;
  for (int i = 0; i < kSide * kSide; ++i) {
    const cv::Vec4f& level = levels(i);
    canvas.colour(i) = {level[3], level[2] - level[1], (level[2] + level[1]) / 2 - level[0]};
    canvas.mean += canvas.colour(i) * canvas.cover(i);
    tint += (std::abs(canvas.colour(i)[1]) + std::abs(canvas.colour(i)[2])) * canvas.cover(i);
    total += canvas.cover(i);
  }
  canvas.mean /= total;
  canvas.grey = tint / total < 0.002F;
  return canvas;
}

// Each pixel's gradient, shared between the two nearest of 8 directions, pooled to half size.
cv::Mat_<Directions> Gradients(const cv::Mat_<float>& values, const cv::Mat_<float>& weights) {
  cv::Mat dx;
  cv::Mat dy;
  cv::Mat_<float> length;
  cv::Mat_<float> angle;
  cv::Sobel(values, dx, CV_32F, 1, 0, 1);
  cv::Sobel(values, dy, CV_32F, 0, 1, 1);
  cv::cartToPolar(dx, dy, length, angle);
  cv::Mat_<Directions> pooled(kSide / 2, kSide / 2, Directions());
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) {
      const float turn = angle(y, x) * (kDirections / (2 * std::numbers::pi_v<float>));
      const int low = static_cast<int>(turn);
      const float share = turn - static_cast<float>(low);
      const float amount = length(y, x) * (weights.empty() ? 1 : weights(y, x)) / 4;
      pooled(y / 2, x / 2)[low % kDirections] += amount * (1 - share);
      pooled(y / 2, x / 2)[(low + 1) % kDirections] += amount * share;
    }
  }
  return pooled;
}

cv::Mat Blurred(const cv::Mat& values, double sigma) {
  cv::Mat result;
  const int width = 2 * cvCeil(2 * sigma) + 1;
  cv::GaussianBlur(values, result, {width, width}, sigma, 0, cv::BORDER_CONSTANT);
  return result;
}

cv::Mat Pooled(const cv::Mat& values, int cells) {
  cv::Mat result;
  cv::resize(Blurred(values, 0.36 * values.cols / cells), result, {cells, cells}, 0, 0, cv::INTER_AREA);
  return result;
}

// Square roots of the shares, so that Euclidean distance is the Hellinger distance.
void StoreRoots(const cv::Mat& histogram, std::span<uint8_t> bytes, float unit = kUnit) {
  const cv::Mat flat = histogram.reshape(1, 1);
  cv::Mat roots;
  cv::sqrt(flat / (cv::sum(flat)[0] + 1e-6), roots);
  roots.convertTo(cv::Mat(1, flat.cols, CV_8U, bytes.data()), CV_8U, unit);
}

// `place` maps a pixel's colour to three numbers from 0 to 1.
template <typename Place>
cv::Mat Histogram(const Canvas& canvas, cv::Vec3i bins, Place place) {
  cv::Mat_<float> histogram(1, bins[0] * bins[1] * bins[2], 0.0F);
  for (int i = 0; i < kSide * kSide; ++i) {
    if (canvas.cover(i) < 0.5F) continue;
    int cell = 0;
    cv::Vec3f share = place(canvas.colour(i));
    for (int c = 0; c < 3; ++c) {
      const float at = std::clamp(share[c], 0.0F, 0.9999F) * static_cast<float>(bins[c] - 1);
      share[c] = at - static_cast<float>(static_cast<int>(at));
      cell = cell * bins[c] + static_cast<int>(at);
    }
    for (int corner = 0; corner < 4; ++corner) {
      const int a = corner >> 1;
      const int b = corner & 1;
      const float weight = (a != 0 ? share[0] : 1 - share[0]) * (b != 0 ? share[1] : 1 - share[1]);
      float* pair = histogram[0] + cell + static_cast<ptrdiff_t>(a * bins[1] + b) * bins[2];
      pair[0] += weight * (1 - share[2]);
      pair[1] += weight * share[2];
    }
  }
  return histogram;
}

// Brightness counts relative to its mean. Of the mean colour only half counts, as a camera's cast moves it.
cv::Mat ColourHistogram(const Canvas& canvas, cv::Vec3i bins) {
  const cv::Vec3f lowest = canvas.mean.mul({1, 0.5F, 0.5F}) - cv::Vec3f(1.2F, 1, 1.2F);
  return Histogram(canvas, bins, [&](const cv::Vec3f& colour) {
    return (colour - lowest).mul({1 / 2.2F, 1 / 3.0F, 1 / 3.0F});
  });
}

// Two tomatoes differ by less than a bin of that histogram, but each has its own spread of shades.
cv::Mat ShadeHistogram(const Canvas& canvas) {
  const auto squeezed = [](float value, float knee) { return 0.5F + 0.5F * value / (std::abs(value) + knee); };
  return Histogram(canvas, {8, 20, 20}, [&](const cv::Vec3f& colour) {
    const cv::Vec3f offset = colour - canvas.mean;
    return cv::Vec3f(squeezed(offset[0], 0.3F), squeezed(offset[1], 0.12F), squeezed(offset[2], 0.12F));
  });
}

void StoreTones(const Canvas& canvas, Bytes<32>& tones) {
  constexpr float kLevelsPerLog = 64;
  std::array<int, 512> counts{};
  int total = 0;
  for (int i = 0; i < kSide * kSide; ++i) {
    if (canvas.cover(i) < 0.5F) continue;
    ++counts[std::clamp(cvRound(256 + kLevelsPerLog * (canvas.colour(i)[0] - canvas.mean[0])), 0, 511)];
    ++total;
  }
  for (int k = 0, level = 0, below = counts[0]; k < tones.size(); ++k) {
    while (below * 64 < total * (2 * k + 1) && level < 511) below += counts[++level];
    tones[k] = Byte(160 + static_cast<float>(level - 256) / kLevelsPerLog * kUnit / std::sqrt(32.0F));
  }
}

void StoreBands(const Canvas& canvas, Bytes<32>& bands) {
  constexpr int kBands = 8;
  constexpr int kPixels = kSide * kSide / kBands;
  for (int band = 0; band < kBands; ++band) {
    cv::Vec3f sum;
    float total = 10;
    for (int i = band * kPixels; i < (band + 1) * kPixels; ++i) {
      sum += (canvas.colour(i) - canvas.mean) * canvas.cover(i);
      total += canvas.cover(i);
    }
    for (int c = 0; c < 3; ++c) bands[band * 3 + c] = Byte(128 + sum[c] / total * (c == 0 ? 0.5F : 1) * kUnit / 3);
  }
}

// 3x3 samples of edges and colour round every fourth pixel. Height counts for more than position across, which
// turning the object changes.
std::vector<uint8_t> Patches(const Canvas& canvas, const cv::Mat& gradients) {
  constexpr int kHalf = kSide / 2;
  constexpr float kScale = 120;
  const cv::Mat_<Directions> edges = Blurred(gradients, 0.7);
  cv::Mat_<cv::Vec4f> weighted(kSide, kSide);
  const cv::Vec3f origin = canvas.mean.mul({1, 0.6F, 0.6F});
  for (int i = 0; i < kSide * kSide; ++i) {
    const cv::Vec3f colour = canvas.colour(i) - origin;
    weighted(i) = cv::Vec4f(colour[0], colour[1], colour[2], 1) * canvas.cover(i);
  }
  cv::resize(weighted, weighted, {kHalf, kHalf}, 0, 0, cv::INTER_AREA);
  const cv::Mat_<cv::Vec4f> colours = Blurred(weighted, 0.7);
  std::vector<uint8_t> patches;
  for (int y = 1; y < kHalf; y += 2) {
    for (int x = 1; x < kHalf; x += 2) {
      if (colours(y, x)[3] < 0.6F) continue;
      Bytes<kRowBytes> patch{};
      std::array<float, 72> shares{};
      float total = 0.3F;  // Keeps the noise of a blank surface faint.
      for (int k = 0; k < 9; ++k) {
        const cv::Point at(std::clamp(x + 2 * (k % 3 - 1), 0, kHalf - 1),
                           std::clamp(y + 2 * (k / 3 - 1), 0, kHalf - 1));
        for (int d = 0; d < kDirections; ++d) total += shares[k * kDirections + d] = edges(at)[d];
        const cv::Vec4f sum = colours(at) + colours(y, x) * 0.05F;
        patch[kPatchChannels[0] + k] = Byte(128 + 0.5F * kScale * sum[0] / sum[3]);
        patch[kPatchChannels[1] + k] = Byte(100 + kScale * sum[1] / sum[3]);
        patch[kPatchChannels[2] + k] = Byte(100 + kScale * sum[2] / sum[3]);
      }
      for (int k = 0; k < shares.size(); ++k)
        patch[k] = static_cast<uint8_t>(0.85F * kScale * std::sqrt(shares[k] / total) + 0.5F);
      patch[81] = Byte(0.9F * kScale * static_cast<float>(y) / kHalf);
      patch[82] = Byte(0.24F * kScale * static_cast<float>(x) / kHalf);
      patches.insert(patches.end(), patch.begin(), patch.end());
    }
  }
  return patches;
}

float Contrast(const cv::Mat_<float>& brightness, const cv::Mat_<float>& cover) {
  cv::Mat_<float> smooth;
  cv::GaussianBlur(brightness, smooth, {5, 5}, 1);
  cv::Mat_<float> logs;
  cv::log(cv::abs(brightness - smooth) + 0.004, logs);
  return static_cast<float>(logs.dot(cover) / (cv::sum(cover)[0] + 1e-3));
}

void StoreSilhouette(const cv::Mat& mask, Silhouette& silhouette) {
  const int side = std::max(mask.cols, mask.rows);
  cv::Mat square = cv::Mat::zeros(side, side, CV_8U);
  mask.copyTo(square(cv::Rect({(side - mask.cols) / 2, (side - mask.rows) / 2}, mask.size())));
  cv::resize(square, square, {2 * kSilhouetteSide, 2 * kSilhouetteSide});
  cv::Mat target(kSilhouetteSide, kSilhouetteSide, CV_8U, silhouette.data());
  cv::resize(square, target, target.size(), 0, 0, cv::INTER_AREA);
}

// The thumbnail's fine detail, and zero off the object, with a margin of zeros.
cv::Mat_<float> Detail(const GlobalCues& cues, int margin) {
  const cv::Mat bytes = cv::Mat(cues.thumbnail).reshape(1, kSide);
  cv::Mat values;
  cv::Mat on;
  bytes.convertTo(values, CV_32F);
  cv::min(values, 1, on);
  cv::Mat detail =
      (Blurred(values, 0.5) / (Blurred(on, 0.5) + 1e-3) - Blurred(values, 2) / (Blurred(on, 2) + 1e-3)).mul(on);
  // Compress, so that a highlight or two do not outweigh faint markings.
  cv::Mat size;
  cv::sqrt(cv::abs(detail) + 2, size);
  cv::copyMakeBorder(detail / size, detail, margin, margin, margin, margin, cv::BORDER_CONSTANT, 0);
  return detail;
}

// What the signature and the other cues share.
struct Basis {
  explicit Basis(Canvas canvas_in) : canvas(std::move(canvas_in)) {
    cv::extractChannel(canvas.colour, brightness, 0);
    edges = Gradients(brightness, canvas.cover);
    outline = Pooled(Gradients(Blurred(canvas.cover, 0.8), {}), 6);
  }

  Canvas canvas;
  cv::Mat_<float> brightness;
  cv::Mat edges;
  cv::Mat outline;
};

Signature Sign(const Basis& basis) {
  const auto shares = [](const cv::Mat& values) { return cv::Mat(values / (cv::norm(values, cv::NORM_L1) + 0.02)); };
  Signature signature{.grey = basis.canvas.grey};
  StoreRoots(shares(Pooled(basis.edges, 6)) + 0.5 * shares(basis.outline), signature.layout);
  StoreRoots(ColourHistogram(basis.canvas, {4, 8, 8}), signature.palette, kUnit * 0.7F);
  StoreTones(basis.canvas, signature.tones);
  return signature;
}

Canvas UpsideDown(const Canvas& canvas) {
  Canvas flipped{.mean = canvas.mean, .grey = canvas.grey};
  cv::flip(canvas.colour, flipped.colour, 0);
  cv::flip(canvas.cover, flipped.cover, 0);
  return flipped;
}

// Replaces the cues that differ in a mirror.
void StoreSided(const Basis& basis, const cv::Mat& mask, Cues& cues) {
  const auto& [canvas, brightness, edges, outline] = basis;
  cues.signature = Sign(basis);
  StoreSilhouette(mask, cues.silhouette);
  StoreRoots(outline, cues.outline);
  StoreRoots(Pooled(edges, 12), cues.edges);
  for (int i = 0; i < kSide * kSide; ++i) {
    cues.thumbnail[i] =
        canvas.cover(i) < 0.9F ? 0 : std::max<uint8_t>(1, Byte(1 + 89 * (brightness(i) - std::log(kBlackLevel))));
  }
  cues.patches = Patches(canvas, edges);
}

Cues Describe(const Basis& basis, const cv::Mat& mask) {
  const Canvas& canvas = basis.canvas;
  Cues cues{};
  StoreSided(basis, mask, cues);
  StoreRoots(ColourHistogram(canvas, {8, 24, 24}), cues.colours);
  StoreRoots(ShadeHistogram(canvas), cues.shades);
  StoreBands(canvas, cues.bands);
  cues.brightness = canvas.mean[0];
  cues.contrast = Contrast(basis.brightness, canvas.cover);
  return cues;
}

}  // namespace

Signature Sign(const cv::Mat& picture, const cv::Mat& mask) { return Sign(Basis(Normalise(picture, mask))); }

Cues Describe(const cv::Mat& picture, const cv::Mat& mask) { return Describe(Basis(Normalise(picture, mask)), mask); }

SideCues DescribeSides(const cv::Mat& picture, const cv::Mat& mask) {
  const Basis basis(Normalise(picture, mask));
  SideCues sides{Describe(basis, mask)};
  // A mirrored canvas would be half a pixel off, which costs look-alikes some accuracy.
  cv::Mat mirrored_picture;
  cv::Mat mirrored_mask;
  cv::flip(picture, mirrored_picture, 1);
  cv::flip(mask, mirrored_mask, 1);
  StoreSided(Basis(Normalise(mirrored_picture, mirrored_mask)), mirrored_mask, sides.mirrored = sides.own);
  const Basis upside_down(UpsideDown(basis.canvas));
  sides.upside_down_patches = Patches(upside_down.canvas, upside_down.edges);
  return sides;
}

float ColourDistance(const Signature& a, const Signature& b) {
  const float tones = Distance(a.tones, b.tones);
  return a.grey || b.grey ? 1.5F * tones : Distance(a.palette, b.palette) + 0.5F * tones;
}

float Distance(const Signature& a, const Signature& b) {
  return Distance(a.layout, b.layout) + 0.6F * ColourDistance(a, b);
}

float DetailCorrelation(const GlobalCues& a, const GlobalCues& b) {
  constexpr int kReach = 2;
  constexpr int kPart = 12;
  const cv::Mat_<float> fixed = Detail(a, 0);
  const cv::Mat_<float> loose = Detail(b, kReach);
  double agreement = 0;
  double weights = 1e-6;
  for (int part = 0; part < (kSide / kPart) * (kSide / kPart); ++part) {
    const int left = part % (kSide / kPart) * kPart;
    const int top = part / (kSide / kPart) * kPart;
    const int area = cv::countNonZero(fixed(cv::Rect(left, top, kPart, kPart)));
    if (area < kPart * kPart / 3) continue;
    float best = 0;
    for (int shift = 0; shift < (2 * kReach + 1) * (2 * kReach + 1); ++shift) {
      std::array<float, kPart> aa{}, bb{}, ab{};
      for (int y = top; y < top + kPart; ++y) {
        const float* u = fixed[y] + left;
        const float* v = loose[y + shift / (2 * kReach + 1)] + left + shift % (2 * kReach + 1);
        for (int x = 0; x < kPart; ++x) aa[x] += u[x] * u[x], bb[x] += v[x] * v[x], ab[x] += u[x] * v[x];
      }
      const auto sum = [](const auto& lanes) { return std::accumulate(lanes.begin(), lanes.end(), 0.0F); };
      // The constant makes two blank parts agree.
      constexpr float kBlank = 3;
      best = std::max(best, (2 * sum(ab) + kBlank) / (sum(aa) + sum(bb) + kBlank));
    }
    agreement += static_cast<double>(best) * area;
    weights += area;
  }
  return static_cast<float>(agreement / weights);
}

}  // namespace koalition
