#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/concepts/observer.h"
#include "robot_agent/driving/pilot.h"

namespace koalition {

// Gives a moving robot's sightings their whereabouts. The camera loses an object between the sides from which the robot
// inspects it, so this also joins those parts into one sighting.
class Gatherer {
 public:
  explicit Gatherer(const Profile& profile) : profile_(profile) {}

  // Call for each object in each frame. Returns whether it seems to be a teammate.
  bool Note(uint64_t track, const Outlook& outlook, std::optional<Point> object);

  // Takes the sightings that have ended, and returns those that are ready; with `flush`, all.
  std::vector<NewSighting> Step(std::vector<NewSighting> ended, const Outlook& outlook, double seconds, bool flush,
                                std::map<std::string, uint64_t>& rejections);

 private:
  struct Track {
    Whereabouts nearest;
    double range_meters = 1e9;
    std::optional<Point> first;  // Where the object was first put.
    double travel_meters = 0;
    int frames = 0;
    int frames_at_teammate = 0;
    uint64_t focus = 0;
    std::string second_look_for;
    uint64_t joined = 0;  // The track whose sighting took this one's views.

    const char* Fault(bool exploring) const;
  };
  struct Gathering {
    NewSighting sighting;
    double until_seconds = 0;
  };

  NewSighting Finish(NewSighting sighting);

  const Profile& profile_;
  std::map<uint64_t, Track> tracks_;
  std::map<uint64_t, Gathering> gatherings_;  // By focus.
};

}  // namespace koalition
