#include "common/concepts/tracker.h"

#include <algorithm>
#include <tuple>

namespace koalition {
namespace {

constexpr int kMaxMissedFrames = 3;
constexpr double kMaxCoveredSeconds = 3;
constexpr int kEstablishedFrames = 3;

cv::Point2d Centre(const cv::Rect2d& box) { return (box.tl() + box.br()) / 2; }

double Overlap(const cv::Rect2d& a, const cv::Rect2d& b) { return (a & b).area() / (a | b).area(); }

}  // namespace

// Marks the tracks that have run into something, and returns which regions are no single whole object.
std::vector<bool> Tracker::FindOcclusions(const std::vector<Region>& regions) {
  std::vector<std::vector<Track*>> claims(regions.size());
  for (Track& track : tracks_) {
    track.covered = false;
    const auto overlap = [&](const Region& region) { return Overlap(track.Predicted(), region.box); };
    const auto best = std::ranges::max_element(regions, {}, overlap);
    const bool present = track.frames >= kEstablishedFrames && track.missed == 0;
    if (best != regions.end() && present && Covered(track.Predicted(), best->box) > 0.4) {
      claims[best - regions.begin()].push_back(&track);
    }
  }
  std::vector<bool> unusable(regions.size());
  for (size_t i = 0; i < regions.size(); ++i) {
    unusable[i] = regions[i].cut_by_edge || claims[i].size() > 1;
    for (Track* track : claims[i]) track->covered = unusable[i];
  }
  return unusable;
}

Tracker::Update Tracker::Step(const Segmentation& segmentation, const std::vector<Signature>& signatures,
                              double seconds) {
  const std::vector<Region>& regions = segmentation.regions;
  const std::vector<bool> unusable = FindOcclusions(regions);
  std::vector<std::tuple<double, size_t, size_t>> pairs;  // Cost, track, region.
  for (size_t t = 0; t < tracks_.size(); ++t) {
    const Track& track = tracks_[t];
    const double size = std::sqrt(track.box.area());
    for (size_t r = 0; r < regions.size(); ++r) {
      if (unusable[r]) continue;
      const cv::Point2d centre = Centre(regions[r].box);
      const double gap =
          std::min(cv::norm(centre - Centre(track.Predicted())), cv::norm(centre - Centre(track.box))) / size;
      const double growth = std::abs(std::log(1.0 * regions[r].area / track.area));
      const double change = Distance(signatures[r], track.signature);
      const double recolouring = ColourDistance(signatures[r], track.signature);
      const bool follows = track.unseen == 0
                               ? gap < 0.8 && growth < 0.7 && change + recolouring < 1.1 && recolouring < 0.5
                               : gap < 2 && growth < 0.5 && change < 0.6;
      if (follows) pairs.emplace_back(change + 0.2 * gap, t, r);
    }
  }
  std::ranges::sort(pairs);

  Update update{.tracks = std::vector<uint64_t>(regions.size())};
  for (Track& track : tracks_) {
    ++track.unseen;
    track.missed = track.covered ? 0 : track.missed + 1;
  }
  const auto see = [&](Track& track, size_t r) {
    if (track.frames > 0)
      track.velocity = (track.velocity + (Centre(regions[r].box) - Centre(track.box)) / track.unseen) / 2;
    track = {track.id, regions[r].box, track.velocity, signatures[r], regions[r].area, track.frames + 1, 0, 0, seconds};
    update.tracks[r] = track.id;
  };
  for (const auto& [cost, t, r] : pairs) {
    if (tracks_[t].unseen > 0 && update.tracks[r] == 0) see(tracks_[t], r);
  }
  std::erase_if(tracks_, [&](const Track& track) {
    const bool ended =
        track.missed > kMaxMissedFrames || (track.unseen > 0 && seconds - track.seen_seconds > kMaxCoveredSeconds);
    if (ended) update.ended.push_back(track.id);
    return ended;
  });
  for (size_t r = 0; r < regions.size(); ++r) {
    if (!unusable[r] && update.tracks[r] == 0) see(tracks_.emplace_back(Track{.id = next_id_++}), r);
  }
  return update;
}

}  // namespace koalition
