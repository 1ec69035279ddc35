#include "simulator/turntable.h"

#include <opencv2/imgproc.hpp>

namespace koalition {
namespace {

constexpr int kGapFrames = 8;
constexpr int kObjectFrames = 16;
constexpr int kNoiseMargin = 64;

class TurntableSource : public FrameSource {
 public:
  TurntableSource(uint64_t camera_seed, std::vector<Pass> passes) : camera_(camera_seed), passes_(std::move(passes)) {}

  Result Next() override {
    if (next_ == length()) return End();
    const int64_t step = next_ % (kGapFrames + kObjectFrames) - kGapFrames;
    Frame frame{.index = next_, .seconds = static_cast<double>(next_) / kDefaultFramesPerSecond};
    if (step < 0) {
      frame.image = camera_.Shoot(nullptr, 0);
    } else {
      const Pass& pass = passes_[next_ / (kGapFrames + kObjectFrames)];
      if (step == 0) object_ = DrawnObject(pass.object_seed);
      const double progress = static_cast<double>(step) / (kObjectFrames - 1);
      frame.image = camera_.Shoot(&object_, pass.from_degrees + progress * pass.arc_degrees, 2 * progress - 1);
    }
    ++next_;
    return frame;
  }

  int64_t length() const override { return std::ssize(passes_) * (kGapFrames + kObjectFrames) + kGapFrames; }

 private:
  DrawnCamera camera_;
  const std::vector<Pass> passes_;
  DrawnObject object_{0};
  int64_t next_ = 0;
};

}  // namespace

DrawnCamera::DrawnCamera(uint64_t seed) : random_(seed) {
  const double exposure = random_.Uniform(0.88, 1.1);
  for (int channel = 0; channel < 3; ++channel) gain_[channel] = exposure * random_.Uniform(0.96, 1.04);
  size_ = random_.Uniform(115, 170);
}

cv::Mat DrawnCamera::Capture(const cv::Mat& scene) {
  if (const cv::Size size = scene.size() + cv::Size(kNoiseMargin, kNoiseMargin); noise_.size() != size) {
    noise_.create(size, CV_8SC3);
    cv::RNG(random_.Next()).fill(noise_, cv::RNG::NORMAL, 0, 2);
  }
  cv::Mat image;
  cv::GaussianBlur(scene, image, {3, 3}, 0.6);
  cv::transform(image, image, cv::Matx33d::diag({gain_[0], gain_[1], gain_[2]}));
  const cv::Point offset{random_.Below(kNoiseMargin), random_.Below(kNoiseMargin)};
  cv::add(image, noise_({offset, scene.size()}), image, cv::noArray(), CV_8U);
  return image;
}

cv::Mat DrawnCamera::Shoot(const DrawnObject* object, double azimuth_degrees, double across) {
  cv::Mat scene(240, 320, CV_8UC3, cv::Scalar(34, 30, 28));
  if (object != nullptr)
    object->Paint(scene, {160 + 35 * across, 120 + random_.Uniform(-3, 3)}, size_, azimuth_degrees);
  return Capture(scene);
}

std::unique_ptr<FrameSource> MakeTurntableSource(uint64_t camera_seed, const std::vector<Pass>& passes) {
  return std::make_unique<TurntableSource>(camera_seed, passes);
}

}  // namespace koalition
