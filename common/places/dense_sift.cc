#include "common/places/dense_sift.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <opencv2/imgproc.hpp>
#include <vector>

namespace koalition {

namespace {

constexpr int kBins = 8;
constexpr int kCellPixels = 4;
constexpr double kFinestCells = 6400;
constexpr int kSizes = 6;

// A histogram of gradient directions for each cell, with each pixel shared among its four nearest cells.
cv::Mat1f CellHistograms(const cv::Mat1f& grey) {
  cv::Mat1f smooth;
  cv::GaussianBlur(grey, smooth, {3, 3}, 0.6);
  const cv::Size cells = grey.size() / kCellPixels;
  cv::Mat1f sums(cells.height + 2, (cells.width + 2) * kBins, 0.0F);
  cv::Mat1f across(1, grey.cols, 0.0F);
  cv::Mat1f down;
  cv::Mat1f strength;
  cv::Mat1f angle;
  std::vector<float> line(sums.cols);
  for (int y = 1; y + 1 < grey.rows; ++y) {
    for (int x = 1; x + 1 < grey.cols; ++x) across(x) = smooth[y][x + 1] - smooth[y][x - 1];
    cv::subtract(smooth.row(y + 1), smooth.row(y - 1), down);
    cv::cartToPolar(across, down, strength, angle, true);
    std::ranges::fill(line, 0.0F);
    for (int x = 0; x < grey.cols; ++x) {
      const float turn = angle[0][x] * (kBins / 360.0F);
      const int bin = static_cast<int>(turn);
      const float next = strength[0][x] * (turn - static_cast<float>(bin));
      const float own = strength[0][x] - next;
      const float right = (static_cast<float>((x + 2) % kCellPixels) + 0.5F) / kCellPixels;
      float* cell = &line[(x + 2) / kCellPixels * kBins];
      cell[bin % kBins] += own * (1 - right);
      cell[(bin + 1) % kBins] += next * (1 - right);
      cell[kBins + bin % kBins] += own * right;
      cell[kBins + (bin + 1) % kBins] += next * right;
    }
    const float lower = (static_cast<float>((y + 2) % kCellPixels) + 0.5F) / kCellPixels;
    for (const int step : {0, 1}) {
      float* row = sums[(y + 2) / kCellPixels + step];
      const float share = step == 0 ? 1 - lower : lower;
      for (size_t i = 0; i < line.size(); ++i) row[i] += share * line[i];
    }
  }
  return sums(cv::Rect(kBins, 1, cells.width * kBins, cells.height));
}

void DescribeGrid(const cv::Mat1f& histograms, float weight, const std::function<void(const DescriptorRow&)>& visit) {
  constexpr float kNoise = 128;  // Keeps a blank patch from being scaled up to a pattern.
  const cv::Size cells(histograms.cols / kBins, histograms.rows);
  cv::Mat1f roots[2] = {{}, cv::Mat1f(histograms.size())};  // As seen, and mirrored.
  cv::sqrt(histograms, roots[0]);
  cv::Mat1f mass(cells);
  cv::Mat1f lean(cells);
  for (int y = 0; y < cells.height; ++y) {
    for (int x = 0; x < cells.width; ++x) {
      const float* h = histograms[y] + x * kBins;
      mass(y, x) = std::accumulate(h, h + kBins, 0.0F);
      lean(y, x) = h[7] + h[0] + h[1] - h[3] - h[4] - h[5];
      for (int bin = 0; bin < kBins; ++bin)
        roots[1](y, (cells.width - 1 - x) * kBins + (12 - bin) % kBins) = roots[0](y, x * kBins + bin);
    }
  }
  for (cv::Mat1f* sums : {&mass, &lean}) cv::boxFilter(*sums, *sums, -1, {4, 4}, {0, 0}, false);

  DescriptorRow row{.descriptors = cv::Mat1f(cells.width - 3, 16 * kBins), .weight = weight};
  for (int x = 0; x < row.descriptors.rows; ++x)
    row.offsets.push_back(static_cast<float>(std::abs((x + 2.0) / cells.width - 0.5)));
  for (int y = 0; y + 3 < cells.height; ++y) {
    row.height = static_cast<float>((y + 2.0) / cells.height - 0.5);
    for (int x = 0; x < row.descriptors.rows; ++x) {
      const bool mirror = lean(y, x) < 0;
      const float scale = 1 / std::sqrt(mass(y, x) + kNoise);
      for (int band = 0; band < 4; ++band) {
        const float* from = roots[mirror ? 1 : 0][y + band] + (mirror ? cells.width - 4 - x : x) * kBins;
        float* to = row.descriptors[x] + band * 4 * kBins;
        for (int i = 0; i < 4 * kBins; ++i) to[i] = from[i] * scale;
      }
    }
    visit(row);
  }
}

}  // namespace

void ForDenseSift(const cv::Mat& grey, const std::function<void(const DescriptorRow&)>& visit) {
  const double aspect = std::clamp(1.0 * grey.cols / grey.rows, 0.25, 4.0);
  cv::Mat1f level;
  grey.convertTo(level, CV_32F);
  for (int size = 0; size < kSizes; ++size) {
    const double rows = std::sqrt(kFinestCells / (1 << size) / aspect);
    const cv::Size pixels = cv::Size(cvRound(rows * aspect), cvRound(rows)) * kCellPixels;
    cv::resize(level, level, pixels, 0, 0, level.cols > 1.5 * pixels.width ? cv::INTER_AREA : cv::INTER_LINEAR);
    DescribeGrid(CellHistograms(level), std::sqrt(static_cast<float>(1 << size)), visit);
  }
}

}  // namespace koalition
