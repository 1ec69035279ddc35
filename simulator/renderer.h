#pragma once

#include <vector>

#include "common/vision/segmenter.h"
#include "simulator/turntable.h"
#include "simulator/world.h"

namespace koalition {

// One robot's colour and depth camera, by ray casting. Walls are upright, so pixels with one bearing share a ray.
class Renderer {
 public:
  Renderer(const World& world, size_t robot);

  // 320x240, with the sensors' noise. It numbers the frames, but leaves their time to the caller.
  Frame Shoot();

 private:
  struct Pixel {
    uint16_t bearing;    // An index into `bearings_`.
    float slope;         // Metres up for each metre along the floor.
    float floor_meters;  // Along the floor, to where it meets the floor or the ceiling.
    float depth_share;   // Metres of depth for each.
  };

  void DrawBuilding(const Pose& pose);
  void DrawPoster(const Pose& pose, const Poster& poster);
  void DrawThing(const Pose& pose, const Thing& thing);
  cv::Mat SenseDepth();

  const World& world_;
  const size_t robot_;
  const Camera camera_;
  DrawnCamera optics_;
  SeededRandom random_;
  std::vector<Point> bearings_;  // Directions from the robot.
  std::vector<Pixel> pixels_;
  std::vector<float> noise_;
  cv::Mat3b colour_;
  cv::Mat1f meters_;  // Along the floor.
  int64_t frames_ = 0;
};

}  // namespace koalition
