#include "robot_agent/learner.h"

#include <algorithm>

#include "common/knowledge/motion_codec.h"
#include "common/knowledge/validation.h"
#include "common/knowledge/view_codec.h"

namespace koalition {
namespace {

constexpr size_t kMaxDrafts = 200;
constexpr size_t kMaxTracks = 1024;
constexpr int kBatch = 8;

std::string KeyOf(const NewSighting& sighting) {
  std::string seen = absl::StrCat(sighting.first_frame, "-", sighting.last_frame);
  for (const Cutout& cutout : sighting.cutouts) {
    seen += Sha256({cutout.picture.ptr<char>(), cutout.picture.total() * cutout.picture.elemSize()});
  }
  return Sha256(seen).substr(0, 12);
}

}  // namespace

// A verdict needs a side that the team has seen. An ignored object should stay out from any side.
bool Learner::LooksIgnored(const NewSighting& sighting) {
  const std::shared_ptr<const Library> library = node_.library();
  if (std::ranges::none_of(library->concepts, [](const auto& known) { return known->ignored; })) return false;
  const size_t votes = std::ranges::count_if(sighting.cutouts, [&](const Cutout& cutout) {
    const Recognition recognition = node_.classifier().Recognize(cutout, *library, CueChoice::kAll);
    return recognition.match && recognition.match->ignored;
  });
  return 2 * votes > sighting.cutouts.size();
}

const char* Learner::Submit(const NewSighting& sighting) {
  const Profile& profile = node_.profile();
  Draft draft{.track = sighting.track, .key = KeyOf(sighting), .body = NewSightingBody(profile)};
  const auto known = node_.Read(
      [&](Transaction& transaction) { return transaction.tables.SightingsByKey(node_.author().name, draft.key); });
  const std::lock_guard lock(mutex_);
  if (known.ok() && !known->empty()) return "learned before";

  draft.blob = EncodeViews(sighting.cutouts, profile);
  draft.body.set_first_frame(sighting.first_frame);
  draft.body.set_last_frame(sighting.last_frame);
  if (sighting.whereabouts && !sighting.whereabouts->frame.empty())
    *draft.body.mutable_whereabouts() = ToProto(*sighting.whereabouts);
  draft.body.set_second_look_for(sighting.second_look_for);
  draft.body.set_place(sighting.place);
  draft.body.set_landmark(sighting.landmark);
  if (!sighting.landmark.empty()) *draft.body.mutable_from_landmark() = ToProto(sighting.from_landmark);
  for (const uint64_t track : sighting.beside) {
    const auto other = latest_of_track_.find(track);
    if (other != latest_of_track_.end() && draft.body.beside_size() < kMaxListedSightings)
      draft.body.add_beside(other->second);
  }
  const absl::StatusOr<Views> views = DecodeViews(draft.blob);
  if (!views.ok()) return "unusable views";
  const Finding finding = JudgeViews(node_, *views, draft.body, [&] { return draft.blob; }).value_or(Finding());
  if (finding.ignored || (finding.verdict.kind() != v1::COINCIDENT && LooksIgnored(sighting))) return "ignored";
  draft.verdict = finding.verdict;
  draft.body.mutable_repeats()->Assign(finding.repeats.begin(), finding.repeats.end());

  if (drafts_.size() == kMaxDrafts) return "no room on the disk";
  drafts_.push_back(std::move(draft));
  WriteDrafts();
  return nullptr;
}

absl::Status Learner::Write(const Draft& draft) {
  RecordId id;
  RETURN_IF_ERROR(node_.Transact([&](Transaction& transaction) {
    v1::SightingBody body = draft.body;
    // The very same views are a repeat under any profile.
    const std::vector<RecordId> holders = transaction.journal.blobs().Users(Sha256(draft.blob));
    if (body.repeats().empty() && body.beside().empty() && !holders.empty()) body.add_repeats(holders[0]);
    const bool repeat = body.repeats_size() > 0;
    ASSIGN_OR_RETURN(id, transaction.journal.Write(v1::Record::SIGHTING, body, draft.key,
                                                   repeat ? std::vector<std::string>() : std::vector{draft.blob}));
    if (repeat) transaction.tables.KeepViews(id, draft.blob);
    transaction.knowledge.AddProvisionalVerdict(id, repeat ? RepeatVerdict() : draft.verdict);
    return absl::OkStatus();
  }));
  latest_of_track_[draft.track] = id;
  if (latest_of_track_.size() > kMaxTracks) latest_of_track_.erase(latest_of_track_.begin());
  return absl::OkStatus();
}

void Learner::WriteDrafts() {
  while (!drafts_.empty() && Write(drafts_.front()).ok()) drafts_.pop_front();
}

size_t Learner::unwritten() const {
  const std::lock_guard lock(mutex_);
  return drafts_.size();
}

absl::StatusOr<bool> Learner::FuseProvisionally() {
  ASSIGN_OR_RETURN(const std::vector<RecordId> waiting, WaitingSightings(node_, Queue::kUnfused));
  int done = 0;
  for (const RecordId& id : waiting) {
    ASSIGN_OR_RETURN(const std::optional<Finding> finding, JudgeStored(node_, id));
    if (!finding) continue;
    RETURN_IF_ERROR(node_.Transact([&](Transaction& transaction) {
      transaction.knowledge.AddProvisionalVerdict(id, finding->verdict);
      return absl::OkStatus();
    }));
    if (++done == kBatch) break;
  }
  return done > 0;
}

absl::Status Learner::SendWantedViews() {
  return node_.Transact([](Transaction& transaction) {
    for (const RecordId& repeat : transaction.tables.Waiting(Queue::kViewsWanted, kBatch)) {
      const std::optional<std::string> blob = transaction.tables.KeptViews(repeat);
      v1::SightingBody body = transaction.tables.Sighting(repeat).value_or(v1::SightingRow()).body();
      body.clear_repeats();
      body.clear_beside();  // They may be of an earlier origin.
      body.set_replaces(repeat);
      if (blob) RETURN_IF_ERROR(transaction.journal.Write(v1::Record::SIGHTING, body, "", {*blob}).status());
      transaction.tables.DropKeptViews(repeat);
    }
    return absl::OkStatus();
  });
}

// Errors here are the disk's. The node reports them, and the work stays queued.
bool Learner::Step() {
  {
    const std::lock_guard lock(mutex_);
    WriteDrafts();
  }
  SendWantedViews().IgnoreError();
  return FuseProvisionally().value_or(false);
}

}  // namespace koalition
