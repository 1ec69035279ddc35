#include "common/vision/camera_motion.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace koalition {
namespace {

constexpr int kLevels = 3;
constexpr float kOutside = 1e6;

std::vector<cv::Mat> Pyramid(const cv::Mat& grey) {
  std::vector<cv::Mat> pyramid(kLevels);
  cv::GaussianBlur(grey, pyramid[0], {3, 3}, 0);
  for (int i = 1; i < kLevels; ++i) {
    cv::resize(pyramid[i - 1], pyramid[i], pyramid[i - 1].size() / 2, 0, 0, cv::INTER_AREA);
    cv::GaussianBlur(pyramid[i], pyramid[i], {3, 3}, 0);
  }
  return pyramid;
}

cv::Matx33d ToPixels(cv::Size size) {
  const double half = size.width / 2.0;
  return {half, 0, half - 0.5, 0, half, size.height / 2.0 - 0.5, 0, 0, 1};
}

cv::Point2f Gradient(const cv::Mat& image, cv::Point at) {
  const uchar* pixel = image.ptr(at.y) + at.x;
  const auto row = static_cast<ptrdiff_t>(image.step);
  return cv::Point2f(cv::Point(pixel[1] - pixel[-1], pixel[row] - pixel[-row])) / 2;
}

float Median(std::vector<float> values) {
  if (values.empty()) return 1;
  const auto at = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, at);
  return *at;
}

// A residual as a share of what noise and a shift of one pixel would cause.
float Misfit(float residual, float steepness) { return std::abs(residual) / (1.5F + steepness); }

}  // namespace

cv::Point2d Moved(const cv::Matx33d& motion, cv::Point2d point) {
  const cv::Vec3d moved = motion * cv::Vec3d(point.x, point.y, 1);
  return {moved[0] / moved[2], moved[1] / moved[2]};
}

double LargestShift(const cv::Matx33d& motion, cv::Size size) {
  double largest = 0;
  for (const cv::Point corner : {cv::Point(0, 0), {size.width, 0}, {0, size.height}, {size.width, size.height}}) {
    largest = std::max(largest, cv::norm(Moved(motion, corner) - cv::Point2d(corner)));
  }
  return largest;
}

CameraMotion::CameraMotion(const cv::Mat& reference, const cv::Matx33d& step)
    : to_pixels_(ToPixels(reference.size())), step_(to_pixels_.inv() * step * to_pixels_) {
  for (const cv::Mat& image : Pyramid(reference)) {
    // The steepest pixel of each cell of a grid, so that no one textured object can outvote the room.
    const int cell = std::max(2, image.cols / 32);
    const cv::Matx33d from_pixels = ToPixels(image.size()).inv();
    Level& level = levels_.emplace_back();
    for (int top = 2; top + cell + 2 <= image.rows; top += cell) {
      for (int left = 2; left + cell + 2 <= image.cols; left += cell) {
        cv::Point best(left, top);
        float best_square = 0;
        for (int y = top; y < top + cell; ++y) {
          for (int x = left + y % 2; x < left + cell; x += 2) {
            const cv::Point2f gradient = Gradient(image, {x, y});
            if (gradient.dot(gradient) > best_square) best = {x, y}, best_square = gradient.dot(gradient);
          }
        }
        const cv::Point2f at = Moved(from_pixels, best);
        const cv::Point2f slope = Gradient(image, best) * (image.cols / 2.0);
        const float outward = slope.dot(at);
        // Shift, zoom and roll come first; then stretch, shear and perspective.
        level.push_back({at,
                         static_cast<float>(image.at<uchar>(best)),
                         std::sqrt(best_square),
                         {slope.x, slope.y, outward, slope.y * at.x - slope.x * at.y, slope.x * at.x - slope.y * at.y,
                          slope.x * at.y + slope.y * at.x, -outward * at.x, -outward * at.y}});
      }
    }
  }
}

std::vector<float> CameraMotion::Residuals(const Level& level, const cv::Mat& image, const cv::Matx33d& motion) {
  const cv::Matx33d warp = ToPixels(image.size()) * motion;
  std::vector<float> values(level.size(), kOutside);
  std::vector<float> gains;
  for (size_t i = 0; i < level.size(); ++i) {
    const cv::Point2f at = Moved(warp, level[i].at);
    if (!cv::Rect2f(cv::Rect(0, 0, image.cols - 1, image.rows - 1)).contains(at)) continue;
    const float x = at.x - std::floor(at.x);
    const float y = at.y - std::floor(at.y);
    const uchar* above = image.ptr(static_cast<int>(at.y)) + static_cast<int>(at.x);
    const uchar* below = above + image.step;
    const auto across = [x](const uchar* row) {
      return static_cast<float>(row[0]) + x * static_cast<float>(row[1] - row[0]);
    };
    values[i] = across(above) + y * (across(below) - across(above));
    if (i % 3 == 0) gains.push_back((level[i].value + 1) / (values[i] + 1));
  }
  const float gain = Median(gains);
  for (size_t i = 0; i < level.size(); ++i) values[i] = values[i] * gain - level[i].value;
  return values;
}

double CameraMotion::Agreement(const Level& level, const cv::Mat& image, const cv::Matx33d& motion) {
  const std::vector<float> residuals = Residuals(level, image, motion);
  double agreement = 0;
  for (size_t i = 0; i < level.size(); ++i) agreement += std::max(0.0F, 1 - Misfit(residuals[i], level[i].steepness));
  return agreement / static_cast<double>(level.size() + 1);
}

cv::Matx33d CameraMotion::Refine(const Level& level, const cv::Mat& image, cv::Matx33d motion, bool coarse) {
  for (int iteration = 0; iteration < (coarse ? 10 : 5); ++iteration) {
    const std::vector<float> residuals = Residuals(level, image, motion);
    const float reach = coarse && iteration < 4 ? 3 : 1.2F;
    cv::Matx<float, 8, 8> normal;
    Parameters pull;
    for (size_t i = 0; i < level.size(); ++i) {
      const Sample& sample = level[i];
      const float misfit = Misfit(residuals[i], sample.steepness) / reach;
      if (misfit >= 1) continue;
      const float root = (1 - misfit * misfit) / (4 + sample.steepness);  // Tukey's biweight.
      const Parameters weighted = sample.jacobian * (root * root);
      normal += weighted * sample.jacobian.t();
      pull += weighted * residuals[i];
    }
    // Damping holds still what the picture leaves open, such as motion along a line.
    const float typical = (normal(0, 0) + normal(1, 1)) / 2 + 1;
    for (int i = 0; i < 8; ++i) normal(i, i) += typical * (i < 4 ? 0.003F : coarse ? 10 : 0.05F);
    const Parameters p = normal.solve(pull, cv::DECOMP_CHOLESKY);
    motion = motion *
             cv::Matx33d(1 + p[2] + p[4], p[5] - p[3], p[0], p[5] + p[3], 1 + p[2] - p[4], p[1], p[6], p[7], 1).inv();
    if (cv::norm(p) * image.cols < 0.1) break;
  }
  return motion;
}

cv::Matx33d CameraMotion::Estimate(const cv::Mat& grey) {
  const std::vector<cv::Mat> pyramid = Pyramid(grey);
  const cv::Matx33d still = cv::Matx33d::eye();
  const double agreement_if_still = Agreement(levels_[0], pyramid[0], still);
  // A coarse level can slip where a large object hides the room, so a finer one may start afresh.
  cv::Matx33d motion = step_ * latest_;
  for (int i = kLevels - 1; i >= 0; --i) {
    const auto agreement = [&](const cv::Matx33d& guess) { return Agreement(levels_[i], pyramid[i], guess); };
    motion = Refine(levels_[i], pyramid[i], std::ranges::max({motion, latest_, step_ * latest_}, {}, agreement), i > 0);
  }
  const cv::Matx33d in_pixels = to_pixels_ * motion * to_pixels_.inv();
  const bool moved = Agreement(levels_[0], pyramid[0], motion) > agreement_if_still + 0.02 &&
                     LargestShift(in_pixels, grey.size()) > 0.3;
  if (!moved) motion = still;
  step_ = motion * latest_.inv();
  latest_ = motion;
  return moved ? in_pixels : still;
}

}  // namespace koalition
