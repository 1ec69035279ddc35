#include "common/concepts/observer.h"

#include <algorithm>

namespace koalition {
namespace {

constexpr int kMinFrames = 4;
constexpr int kDoubtfulShare = 2;  // So many frames with a doubtful outline count as one.
constexpr float kDistinctDistance = 0.17F;
constexpr double kQuietSeconds = 3;  // With no new view for this long, a sighting ends.
constexpr size_t kMaxLooks = 32;
constexpr size_t kMaxRemembered = 256;  // Signatures and neighbours of a track that never ends.

}  // namespace

const char* Observer::Pass::Fault() const {
  if (frames - doubtful_frames + doubtful_frames / kDoubtfulShare < kMinFrames) return "too brief";
  if (person) return "a person";
  return restlessness > 0.55 * (frames - 1) ? "no steady shape" : nullptr;
}

// Returns whether the look is a new view.
bool Observer::Add(const Frame& frame, const Segmentation& segmentation, const Region& region, Look look, Pass& pass) {
  if (pass.frames == 0 || !segmentation.still) pass.start = region.box;
  pass.doubtful_frames += region.doubtful ? 1 : 0;
  if (pass.frames++ > 0) pass.restlessness += Distance(look.signature, pass.latest.signature);
  const auto alike = [&](const Signature& other) { return Distance(look.signature, other) < kDistinctDistance; };
  const bool distinct =
      std::ranges::none_of(pass.looks, alike, &Look::signature) && std::ranges::none_of(pass.sent, alike);
  if (pass.frames == 1 || (distinct && !pass.open)) pass.sighting.first_frame = frame.index;
  pass.sighting.last_frame = frame.index;
  if (distinct) {
    // An upright thing that changes shape as it crosses a still scene is walking.
    pass.upright &= region.box.height > region.box.width;
    const bool travelled = std::abs(region.box.x - pass.start.x) > 1.5 * std::max(region.box.width, pass.start.width);
    pass.person |= pass.upright && travelled && pass.restlessness > 0.15 * pass.frames;
    look.surroundings = CropSurroundings(frame.image, segmentation.size, region);
    pass.looks.push_back(look);
    pass.open = true;
    pass.new_view_seconds = frame.seconds;
  }
  pass.latest = std::move(look);
  return distinct;
}

void Observer::Close(Pass& pass, std::vector<NewSighting>& sightings) {
  std::vector<Look> looks = std::move(pass.looks);
  // The track's next sighting starts with this one's last view, which is what will fuse the two.
  pass.looks = {looks.back()};
  pass.open = false;
  if (pass.Fault() != nullptr) return;
  std::vector<const Surroundings*> surroundings;
  surroundings.reserve(looks.size());
  for (const Look& look : looks) surroundings.push_back(&look.surroundings);
  const double margin = PersonMargin(surroundings);
  // Less evidence will do where people have just been, or for something that stays upright.
  pass.person = margin > (seconds_ < crowded_until_seconds_ ? 0.35 : pass.upright ? 1 : 1.5);
  if (margin > 1.8) crowded_until_seconds_ = seconds_ + 15;
  if (pass.person) return;
  if (pass.sent.size() > kMaxRemembered) pass.sent.clear();
  for (const Look& look : looks) pass.sent.push_back(look.signature);
  ThinViews(looks, profile_.max_views);
  NewSighting& sighting = sightings.emplace_back(pass.sighting);
  for (Look& look : looks) sighting.cutouts.push_back(std::move(look.cutout));
}

void Observer::End(Pass& pass, std::vector<NewSighting>& sightings) {
  if (pass.open) Close(pass, sightings);
  if (const char* fault = pass.Fault()) ++rejections_[fault];
}

Observer::Result Observer::Observe(const Frame& frame) {
  seconds_ = frame.seconds;
  Segmentation segmentation = segmenter_.Segment(frame);
  std::vector<Region>& regions = segmentation.regions;
  std::vector<Cutout> cutouts(regions.size());
  std::vector<Signature> signatures(regions.size());
  for (size_t i = 0; i < regions.size(); ++i) {
    if (regions[i].cut_by_edge) continue;
    cutouts[i] = CutOut(frame.image, segmentation.size, regions[i], profile_.cutout_side);
    signatures[i] = Sign(cutouts[i].picture, cutouts[i].mask);
  }
  const auto cut = static_cast<int>(std::ranges::count_if(regions, &Region::cut_by_edge));
  if (cut > cut_regions_) rejections_["cut by the frame's edge"] += cut - cut_regions_;
  cut_regions_ = cut;

  Result result{.working_size = segmentation.size};
  const Tracker::Update update = tracker_.Step(segmentation, signatures, frame.seconds);
  for (size_t i = 0; i < regions.size(); ++i) {
    if (update.tracks[i] == 0) continue;
    Pass& pass = passes_[update.tracks[i]];
    pass.sighting.track = update.tracks[i];
    const bool was_settled = pass.Fault() == nullptr;
    const bool new_view = Add(frame, segmentation, regions[i], {cutouts[i], signatures[i]}, pass);
    result.objects.push_back(
        {update.tracks[i], regions[i], cutouts[i], pass.Fault() == nullptr, new_view || !was_settled});
  }
  for (const Seen& seen : result.objects) {
    std::set<uint64_t>& beside = passes_[seen.track].sighting.beside;
    for (const Seen& other : result.objects) {
      if (other.track != seen.track && other.settled && seen.settled) beside.insert(other.track);
    }
    if (beside.size() > kMaxRemembered) beside.erase(beside.begin());
  }
  for (const uint64_t track : update.ended) {
    if (auto ended = passes_.extract(track)) End(ended.mapped(), result.sightings);
  }
  for (auto& [track, pass] : passes_) {
    const bool quiet = frame.seconds - pass.new_view_seconds > kQuietSeconds && pass.Fault() == nullptr;
    if (pass.open && (quiet || pass.looks.size() >= kMaxLooks)) Close(pass, result.sightings);
  }
  return result;
}

std::vector<NewSighting> Observer::Flush() {
  std::vector<NewSighting> sightings;
  for (auto& [track, pass] : std::exchange(passes_, {})) End(pass, sightings);
  return sightings;
}

}  // namespace koalition
