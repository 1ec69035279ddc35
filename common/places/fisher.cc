#include "common/places/fisher.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "common/base/random.h"
#include "common/vision/float_vectors.h"

namespace koalition {

namespace {

constexpr int kD = FisherEncoder::kDimensions;

// For each descriptor: its principal components and position, their squares, and 1.
cv::Mat1f Points(const DescriptorRow& row, const cv::Mat1f& projection) {
  const cv::Mat1f components = Multiply(row.descriptors, projection.rowRange(0, 128));
  cv::Mat1f points(components.rows, 2 * kD + 1);
  const float* offsets = projection[128];
  for (int i = 0; i < points.rows; ++i) {
    float* point = points[i];
    const float* from = components[i];
    for (int d = 0; d < kD; ++d) point[d] = from[d] + offsets[d];
    point[kD - 2] = row.offsets[i];
    point[kD - 1] = row.height;
    for (int d = 0; d < kD; ++d) point[kD + d] = point[d] * point[d];
    point[2 * kD] = 1;
  }
  return points;
}

std::vector<DescriptorRow> SomeRows(const std::vector<cv::Mat>& greys, SeededRandom& random) {
  std::vector<DescriptorRow> rows;
  for (const cv::Mat& grey : greys) {
    ForDenseSift(grey, [&](const DescriptorRow& row) {
      if (random.Chance(8.0 / static_cast<double>(greys.size())))
        rows.emplace_back(row).descriptors = row.descriptors.clone();
    });
  }
  return rows;
}

cv::Mat1f FitProjection(const std::vector<DescriptorRow>& rows) {
  cv::Mat1f products(128, 128, 0.0F);
  cv::Mat1f mean(1, 128, 0.0F);
  int count = 0;
  for (const DescriptorRow& row : rows) {
    products += Multiply(row.descriptors.t(), row.descriptors);
    mean += Multiply(cv::Mat1f(1, row.descriptors.rows, 1.0F), row.descriptors);
    count += row.descriptors.rows;
  }
  mean /= count;
  cv::Mat1f values;
  cv::Mat1f vectors;
  cv::eigen(products / count - Multiply(mean.t(), mean), values, vectors);
  cv::Mat1f projection = vectors.rowRange(0, kD).t();
  projection.push_back(cv::Mat1f(-Multiply(mean, projection)));
  return projection;
}

}  // namespace

FisherEncoder::FisherEncoder(cv::Mat1f projection, cv::Mat1f mixture)
    : projection_(std::move(projection)), mixture_(std::move(mixture)), log_density_(2 * kD + 1, kGaussians) {
  for (int k = 0; k < kGaussians; ++k) {
    float& constant = log_density_(2 * kD, k) = std::log(mixture_(k, 2 * kD));
    for (int d = 0; d < kD; ++d) {
      const float mean = mixture_(k, d);
      const float variance = mixture_(k, kD + d);
      log_density_(d, k) = mean / variance;
      log_density_(kD + d, k) = -0.5F / variance;
      constant -= (std::log(variance) + mean * mean / variance) / 2;
    }
  }
}

void FisherEncoder::Accumulate(const cv::Mat1f& points, float weight, cv::Mat1f& sums) const {
  const cv::Mat1f densities = Multiply(points, log_density_);
  std::vector<int> near;
  std::array<float, kGaussians> shares{};
  for (int i = 0; i < points.rows; ++i) {
    near.clear();
    const float most = NearMaximum(Row(densities, i), 4, near);
    float total = 0;
    for (const int k : near) total += shares[k] = std::exp(densities(i, k) - most);
    const float* point = points[i];
    for (const int k : near) {
      float* sum = sums[k];
      const float share = weight * shares[k] / total;
      for (int d = 0; d <= 2 * kD; ++d) sum[d] += share * point[d];
    }
  }
}

// Expectation-maximisation, from random points.
FisherEncoder FisherEncoder::Fit(const std::vector<cv::Mat>& greys) {
  SeededRandom random(1);
  const std::vector<DescriptorRow> rows = SomeRows(greys, random);
  const cv::Mat1f projection = FitProjection(rows);
  cv::Mat1f points;
  for (const DescriptorRow& row : rows) points.push_back(Points(row, projection));
  cv::Mat1f mean;
  cv::reduce(points, mean, 0, cv::REDUCE_AVG);
  const auto spread = [&](int d) { return std::max(1e-5F, mean(kD + d) - mean(d) * mean(d)); };

  cv::Mat1f mixture(kMixtureSize, 1.0F / kGaussians);
  for (int k = 0; k < kGaussians; ++k) {
    const float* point = points[random.Below(points.rows)];
    for (int d = 0; d < kD; ++d) mixture(k, d) = point[d], mixture(k, kD + d) = 0.3F * spread(d);
  }
  for (int round = 0; round < 12; ++round) {
    const FisherEncoder encoder(projection, mixture);
    cv::Mat1f sums(kMixtureSize, 0.0F);
    for (int i = 0; i < points.rows; i += 240)
      encoder.Accumulate(points.rowRange(i, std::min(i + 240, points.rows)), 1, sums);
    for (int k = 0; k < kGaussians; ++k) {
      const float count = sums(k, 2 * kD);
      mixture(k, 2 * kD) = (count + 1) / static_cast<float>(points.rows);
      for (int d = 0; d < kD && count > 1; ++d) {
        const float centre = mixture(k, d) = sums(k, d) / count;
        mixture(k, kD + d) = std::max(0.02F * spread(d), sums(k, kD + d) / count - centre * centre);
      }
    }
  }
  return {projection, mixture};
}

cv::Mat1f FisherEncoder::Encode(const cv::Mat& grey) const {
  cv::Mat1f sums(kMixtureSize, 0.0F);
  ForDenseSift(grey, [&](const DescriptorRow& row) { Accumulate(Points(row, projection_), row.weight, sums); });
  cv::Mat1f encoded(1, kSize);
  for (int k = 0; k < kGaussians; ++k) {
    const float* sum = sums[k];
    const float* gaussian = mixture_[k];
    float* out = encoded[0] + k * 2 * kD;
    for (int d = 0; d < kD; ++d) {
      const float mean = gaussian[d];
      const float variance = gaussian[kD + d];
      const float squares = sum[kD + d] - 2 * mean * sum[d] + sum[2 * kD] * mean * mean;
      out[d] = (sum[d] - sum[2 * kD] * mean) / std::sqrt(variance * gaussian[2 * kD]);
      out[kD + d] = (squares / variance - sum[2 * kD]) / std::sqrt(2 * gaussian[2 * kD]);
    }
  }
  for (float& value : std::span(encoded[0], kSize)) value = std::copysign(std::sqrt(std::abs(value)), value);
  cv::normalize(encoded, encoded);
  return encoded;
}

}  // namespace koalition
