#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>

#include "common/vision/camera_motion.h"

namespace koalition {

// Remembers the scene without its objects, and follows the camera and the light. For each frame call Expect, and then
// Learn or Reset.
class Background {
 public:
  struct Expectation {
    cv::Mat image;       // The empty scene, in the frame's position and light. What is new to it copies the frame.
    bool moved = false;  // The camera has moved since the scene was remembered.
    cv::Matx33d step;    // From the previous frame to this one.
  };

  // Nothing at the start, and when the frame no longer shows the remembered scene.
  std::optional<Expectation> Expect(const cv::Mat& image);

  // Takes in the frame, except under `hidden`, where objects are. Under `stale` the memory is wrong and is replaced.
  void Learn(const cv::Mat& image, const Expectation& expectation, const cv::Mat& hidden, const cv::Mat& stale);

  // Takes `image` as the empty scene.
  void Reset(const cv::Mat& image);

 private:
  void Remember(const cv::Mat& scene);

  cv::Mat scene_;
  std::optional<CameraMotion> motion_;       // Relative to `scene_`; made when first needed.
  cv::Matx33d latest_ = cv::Matx33d::eye();  // From `scene_` to the latest frame.
  cv::Matx33d step_ = cv::Matx33d::eye();    // From the frame before to the latest.
  int frames_since_reset_ = 0;
};

}  // namespace koalition
