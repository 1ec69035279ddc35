#include "robot_agent/gatherer.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace koalition {
namespace {

constexpr size_t kMaxTracks = 1024;
constexpr double kTeammateMeters = 0.75;  // It has moved since it last said where it was.
constexpr double kLingerSeconds = 4;      // For the last side's track to end.

}  // namespace

// An explorer will come nearer to what it does not know. Any other robot has only the looks that it is given.
const char* Gatherer::Track::Fault(bool exploring) const {
  if (2 * frames_at_teammate > frames) return "a teammate";
  if (!exploring || !nearest.object) return nullptr;
  if (range_meters > kNearMeters) return "too far";
  return travel_meters > 0.6 ? "it moves" : nullptr;
}

bool Gatherer::Note(uint64_t id, const Outlook& outlook, std::optional<Point> object) {
  if (tracks_.size() > kMaxTracks) tracks_.erase(tracks_.begin());
  Track& track = tracks_[id];
  ++track.frames;
  if (!track.nearest.object) track.nearest = outlook.whereabouts;
  if (!object) return false;
  const bool teammate =
      std::ranges::any_of(outlook.movers, [&](Point mover) { return Length(mover - *object) < kTeammateMeters; });
  track.frames_at_teammate += teammate ? 1 : 0;
  const double range = Length(*object - outlook.whereabouts.robot.at);
  if (range < kNearMeters) {
    if (!track.first) track.first = object;
    track.travel_meters = std::max(track.travel_meters, Length(*object - *track.first));
  }
  if (range <= track.range_meters) {
    track.range_meters = range;
    track.nearest = outlook.whereabouts;
    track.nearest.object = object;
  }
  if (outlook.focus && Length(*object - outlook.focus->object) < kFocusMeters) {
    track.focus = outlook.focus->number;
    track.second_look_for = outlook.focus->second_look_for;
  }
  return teammate;
}

NewSighting Gatherer::Finish(NewSighting sighting) {
  struct Look {
    Cutout cutout;
    Signature signature;
  };
  int tallest = 0;
  for (const Cutout& cutout : sighting.cutouts) tallest = std::max(tallest, cutout.picture.rows);
  std::vector<Look> looks;
  for (const Cutout& cutout : std::exchange(sighting.cutouts, {})) {
    if (cutout.picture.rows >= 0.55 * tallest) looks.push_back({cutout, Sign(cutout.picture, cutout.mask)});
  }
  ThinViews(looks, profile_.max_views);
  for (Look& look : looks) sighting.cutouts.push_back(std::move(look.cutout));
  for (const uint64_t other : std::exchange(sighting.beside, {})) {
    const auto found = tracks_.find(other);
    if (found == tracks_.end()) continue;
    // Two pieces of one object share a frame too.
    const Track& track = found->second;
    if (track.nearest.object && sighting.whereabouts->object &&
        Length(*track.nearest.object - *sighting.whereabouts->object) < 0.15)
      continue;
    sighting.beside.insert(track.joined != 0 ? track.joined : other);
  }
  sighting.beside.erase(sighting.track);
  return sighting;
}

std::vector<NewSighting> Gatherer::Step(std::vector<NewSighting> ended, const Outlook& outlook, double seconds,
                                        bool flush, std::map<std::string, uint64_t>& rejections) {
  std::vector<NewSighting> ready;
  for (NewSighting& part : ended) {
    Track& track = tracks_[part.track];
    if (const char* fault = track.Fault(outlook.exploring)) {
      ++rejections[fault];
      continue;
    }
    part.whereabouts = track.frames > 0 ? track.nearest : outlook.whereabouts;
    part.second_look_for = track.second_look_for;
    if (track.focus == 0) {
      ready.push_back(Finish(std::move(part)));
      continue;
    }
    const auto [gathering, fresh] = gatherings_.try_emplace(track.focus, Gathering{part, seconds + kLingerSeconds});
    NewSighting& whole = gathering->second.sighting;
    track.joined = whole.track;
    if (fresh) continue;
    whole.last_frame = part.last_frame;
    whole.cutouts.insert(whole.cutouts.end(), part.cutouts.begin(), part.cutouts.end());
    whole.beside.merge(part.beside);
  }
  for (auto gathering = gatherings_.begin(); gathering != gatherings_.end();) {
    if (outlook.exploring && outlook.focus && outlook.focus->number == gathering->first)
      gathering->second.until_seconds = seconds + kLingerSeconds;
    if (!flush && seconds < gathering->second.until_seconds) {
      ++gathering;
      continue;
    }
    ready.push_back(Finish(std::move(gathering->second.sighting)));
    gathering = gatherings_.erase(gathering);
  }
  return ready;
}

}  // namespace koalition
