#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "common/concepts/profile.h"
#include "common/concepts/tracker.h"
#include "common/motion/whereabouts.h"
#include "common/vision/people.h"
#include "common/vision/view.h"

namespace koalition {

// A sighting that has ended and is not yet a record.
struct NewSighting {
  uint64_t track = 0;  // One track can give several sightings.
  int64_t first_frame = 0;
  int64_t last_frame = 0;
  std::vector<Cutout> cutouts;  // The distinct views, in order.
  std::set<uint64_t> beside;    // Tracks that shared a frame with it, and so are other objects.
  std::optional<Whereabouts> whereabouts;
  std::string second_look_for;  // A sighting's id.
  std::string place;
  std::string landmark;
  Pose from_landmark;
};

// Drops the items that their neighbours stand in for best. The two ends stay: they meet other robots' passes.
template <typename Look>
void ThinViews(std::vector<Look>& looks, size_t count) {
  while (looks.size() > count) {
    const auto gap = [&](size_t i) { return Distance(looks[i - 1].signature, looks[i + 1].signature); };
    size_t spare = 1;
    for (size_t i = 2; i + 1 < looks.size(); ++i) spare = gap(i) < gap(spare) ? i : spare;
    looks.erase(looks.begin() + static_cast<ptrdiff_t>(spare));
  }
}

// Turns one camera's frames into sightings: segments, tracks, keeps distinct views, and rejects what is no object.
class Observer {
 public:
  // An object in the latest frame.
  struct Seen {
    uint64_t track;
    Region region;  // In the working copy's pixels.
    Cutout cutout;
    bool settled;   // Seen for long enough to count as an object.
    bool new_view;  // It looks unlike its earlier views, or has only now settled.
  };
  struct Result {
    cv::Size working_size;
    std::vector<Seen> objects;
    std::vector<NewSighting> sightings;
  };

  explicit Observer(const Profile& profile) : profile_(profile) {}

  Result Observe(const Frame& frame);

  // Ends the open sightings, as when the source ends or is lost.
  std::vector<NewSighting> Flush();

  // How many candidates were no sighting, by reason, since the last call.
  std::map<std::string, uint64_t> TakeRejections() { return std::exchange(rejections_, {}); }

 private:
  struct Look {
    Cutout cutout;
    Signature signature;
    Surroundings surroundings;  // Never leaves the robot.
  };
  // What has been seen of one track.
  struct Pass {
    NewSighting sighting;
    std::vector<Look> looks;  // Distinct ones, since the track's previous sighting.
    std::vector<Signature> sent;
    Look latest;
    int frames = 0;
    int doubtful_frames = 0;
    bool open = true;  // Some of `looks` are in no sighting yet.
    double new_view_seconds = 0;
    cv::Rect start;       // Where it was when the camera last moved.
    bool upright = true;  // Taller than wide in every view.
    bool person = false;
    double restlessness = 0;  // The sum of its changes of looks from frame to frame.

    // Why it is no object, or null.
    const char* Fault() const;
  };

  bool Add(const Frame& frame, const Segmentation& segmentation, const Region& region, Look look, Pass& pass);
  void Close(Pass& pass, std::vector<NewSighting>& sightings);
  void End(Pass& pass, std::vector<NewSighting>& sightings);

  const Profile& profile_;
  Segmenter segmenter_;
  Tracker tracker_;
  std::map<uint64_t, Pass> passes_;
  std::map<std::string, uint64_t> rejections_;
  int cut_regions_ = 0;
  double seconds_ = 0;
  double crowded_until_seconds_ = 0;
};

}  // namespace koalition
