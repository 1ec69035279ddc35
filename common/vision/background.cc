#include "common/vision/background.h"

#include <opencv2/imgproc.hpp>

#include "common/vision/ground.h"

namespace koalition {
namespace {

cv::Mat Grey(const cv::Mat& image) {
  cv::Mat grey;
  cv::cvtColor(image, grey, cv::COLOR_BGR2GRAY);
  return grey;
}

// Puts `expected` under the light of `image`: auto-exposure, white balance, or a lamp at one side. False if no smooth
// change of light relates the two.
bool MatchLight(const cv::Mat& image, cv::Mat& expected) {
  constexpr int kCells = 16;
  constexpr float kTolerance = 0.035F;
  const auto cell = [](const cv::Mat& picture, int column, int row) {
    const int x = (2 * column + 1) * (picture.cols - 4) / (2 * kCells);
    const int y = (2 * row + 1) * (picture.rows - 4) / (2 * kCells);
    cv::Vec3f sum = cv::Vec3f::all(16);
    for (int i = 0; i < 16; ++i) sum += cv::Vec3f(picture.at<cv::Vec3b>(y + i / 4, x + i % 4));
    return sum / 16;
  };
  std::vector<SmoothField::Sample> gains;
  int unchanged = 0;
  for (int i = 0; i < kCells * kCells; ++i) {
    const cv::Vec3f now = cell(image, i % kCells, i / kCells);
    const cv::Vec3f before = cell(expected, i % kCells, i / kCells);
    unchanged += cv::norm(now - before, cv::NORM_INF) < 2.5 ? 1 : 0;
    if (cv::norm(now, cv::NORM_INF) > 250 || cv::norm(before, cv::NORM_INF) > 250) continue;
    const cv::Point2f at =
        cv::Point2f(static_cast<float>(i % kCells) + 0.5F, std::floor(static_cast<float>(i) / kCells) + 0.5F) / kCells;
    gains.push_back({at, {now[0] / before[0], now[1] / before[1], now[2] / before[2]}});
  }
  if (unchanged > kCells * kCells / 2) return true;
  const SmoothField gain(gains, kTolerance);
  if (gain.support() < 0.4) return false;
  cv::multiply(expected, gain.Render(image.size()), expected, 1, CV_8U);
  return true;
}

}  // namespace

std::optional<Background::Expectation> Background::Expect(const cv::Mat& image) {
  if (scene_.size() != image.size() || std::min(image.cols, image.rows) < 32) return std::nullopt;
  if (!motion_) motion_.emplace(Grey(scene_), step_);
  const cv::Matx33d motion = motion_->Estimate(Grey(image));
  Expectation expectation{.moved = motion != cv::Matx33d::eye(), .step = motion * latest_.inv()};
  latest_ = motion;
  step_ = expectation.step;
  cv::Mat unseen;
  if (expectation.moved) {
    cv::warpPerspective(scene_, expectation.image, motion, image.size(), cv::INTER_LINEAR, cv::BORDER_REPLICATE);
    const auto right = static_cast<double>(image.cols - 2);
    const auto bottom = static_cast<double>(image.rows - 2);
    const std::vector<cv::Point> seen = {Moved(motion, {1, 1}), Moved(motion, {right, 1}),
                                         Moved(motion, {right, bottom}), Moved(motion, {1, bottom})};
    unseen = cv::Mat(image.size(), CV_8U, cv::Scalar(255));
    cv::fillConvexPoly(unseen, seen, 0);
    if (cv::countNonZero(unseen) > unseen.total() / 2) return std::nullopt;
  } else {
    expectation.image = scene_.clone();
  }
  if (!MatchLight(image, expectation.image)) return std::nullopt;
  if (expectation.moved) image.copyTo(expectation.image, unseen);
  return expectation;
}

void Background::Learn(const cv::Mat& image, const Expectation& expectation, const cv::Mat& hidden,
                       const cv::Mat& stale) {
  // Each move of the memory blurs what is hidden, so it stays put while objects are in view.
  const bool far = LargestShift(latest_, image.size()) > 0.2 * image.cols;
  if (expectation.moved && !far && cv::countNonZero(hidden) > 0) {
    if (cv::countNonZero(stale) == 0) return;
    cv::Mat picture;
    cv::Mat where;
    cv::warpPerspective(image, picture, latest_, image.size(), cv::INTER_LINEAR | cv::WARP_INVERSE_MAP,
                        cv::BORDER_REPLICATE);
    cv::warpPerspective(stale & ~hidden, where, latest_, image.size(), cv::INTER_NEAREST | cv::WARP_INVERSE_MAP);
    picture.copyTo(scene_, where);
    return;
  }
  const double weight = expectation.moved ? 1 : std::max(0.2, 1.0 / (2 + frames_since_reset_));
  cv::Mat scene;
  cv::addWeighted(image, weight, expectation.image, 1 - weight, 0, scene);
  image.copyTo(scene, stale);
  expectation.image.copyTo(scene, hidden);
  if (expectation.moved || ++frames_since_reset_ % 50 == 0) return Remember(scene);
  scene_ = scene;
}

void Background::Reset(const cv::Mat& image) {
  Remember(image.clone());
  step_ = cv::Matx33d::eye();
}

void Background::Remember(const cv::Mat& scene) {
  scene_ = scene;
  motion_.reset();
  latest_ = cv::Matx33d::eye();
  frames_since_reset_ = 0;
}

}  // namespace koalition
