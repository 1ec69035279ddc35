#pragma once

#include <cstdint>
#include <vector>

#include "common/vision/cues.h"
#include "common/vision/segmenter.h"

namespace koalition {

// Follows objects from frame to frame by place and looks. When in doubt it starts a new track: two sightings of one
// object can be fused later, but one sighting of two objects cannot be undone.
class Tracker {
 public:
  struct Update {
    std::vector<uint64_t> tracks;  // For each region; 0 for one that is cut by the edge or shows several objects.
    std::vector<uint64_t> ended;
  };

  // `signatures` has one entry per region; those of regions that the edge cuts are not read.
  Update Step(const Segmentation& segmentation, const std::vector<Signature>& signatures, double seconds);

 private:
  struct Track {
    uint64_t id = 0;
    cv::Rect2d box;
    cv::Point2d velocity;  // In pixels per frame.
    Signature signature{};
    int area = 0;
    int frames = 0;           // In which it was seen.
    int missed = 0;           // Frames since it was last seen or covered.
    int unseen = 0;           // Frames since it was last seen.
    double seen_seconds = 0;  // When that was.
    bool covered = false;     // In this frame, by another object.

    cv::Rect2d Predicted() const { return box + velocity * (unseen + 1.0); }
  };

  std::vector<bool> FindOcclusions(const std::vector<Region>& regions);

  std::vector<Track> tracks_;
  uint64_t next_id_ = 1;
};

}  // namespace koalition
