#include "common/sync/record_puller.h"

#include "common/base/log.h"

namespace koalition {
namespace {

constexpr double kQuietSeconds = 20;
constexpr size_t kMaxBacklog = 100'000;

}  // namespace

std::vector<RecordId> RecordPuller::OnOffer(const v1::SyncMessage& message, const Turn& turn) {
  if (!exchange_.Close(message, v1::SyncMessage::kPull)) return {};
  offer_ = message.offer();
  offered_seconds_ = turn.now;
  if (offer_->more()) turn.state.backlogs[turn.status().neighbour.journal()].until_seconds = turn.now + kQuietSeconds;
  return {offer_->ids().begin(), offer_->ids().end()};
}

void RecordPuller::OnRecords(const v1::SyncMessage& message, const Turn& turn) {
  std::optional<v1::SyncMessage> request = exchange_.Close(message, v1::SyncMessage::kFetch);
  if (!request) return;
  std::vector<RecordId> lacked;
  std::ranges::copy_if(request->fetch().ids(), std::back_inserter(lacked),
                       [&](const RecordId& id) { return turn.journal.Lacks(id); });
  for (const std::string& bytes : message.records().records()) {
    const uint64_t generation = turn.journal.CursorGeneration();
    const absl::Status status = turn.journal.Receive(bytes);
    // All that was skipped will now be read again, and counted again if it is still invalid.
    if (turn.journal.CursorGeneration() != generation) turn.state.skipped = 0;
    if (status.ok()) continue;
    ++turn.state.skipped;
    Log(LogLevel::kWarning,
        absl::StrCat("skipped a record from ", turn.status().neighbour.name(), ": ", status.message()));
  }
  if (offer_ && offer_->more()) {
    auto& deadlines = turn.state.backlogs[turn.status().neighbour.journal()].deadlines;
    for (const RecordId& id : lacked) {
      if (deadlines.size() < kMaxBacklog && !turn.journal.Lacks(id)) deadlines.emplace(id, turn.now + kBacklogSeconds);
    }
  }
  FinishOffer(turn);
}

void RecordPuller::FinishOffer(const Turn& turn) {
  turn.state.record_claims.ReleaseAll(turn.link);
  const std::optional<v1::SyncMessage::Offer> offer = std::exchange(offer_, std::nullopt);
  if (!offer || generation_ != turn.journal.CursorGeneration()) return;
  const std::string& neighbour = turn.status().neighbour.journal();
  cursor_ = offer->end();
  turn.journal.SetCursor(neighbour, cursor_.SerializeAsString());
  caught_up_ = !offer->more();
  if (caught_up_) turn.state.backlogs.erase(neighbour);
}

void RecordPuller::Advance(const Turn& turn) {
  exchange_.RepeatIfDue(turn);
  v1::SyncMessage request;
  if (offer_ && !exchange_.open()) {
    for (const RecordId& id : offer_->ids()) {
      if (!turn.journal.Lacks(id)) continue;
      const bool patient = turn.now < offered_seconds_ + Claims::kSeconds;
      if (patient && !turn.state.record_claims.IsFree(id, turn.link, turn.now)) return;
      request.mutable_fetch()->add_ids(id);
    }
    for (const RecordId& id : request.fetch().ids()) turn.state.record_claims.Take(id, turn.link, turn.now);
    if (request.has_fetch()) return exchange_.Ask(request, turn);
    FinishOffer(turn);
  }
  if (generation_ != turn.journal.CursorGeneration()) {
    generation_ = turn.journal.CursorGeneration();
    cursor_ = Parsed<v1::Cursor>(turn.journal.GetCursor(turn.status().neighbour.journal()));
    offer_.reset();
    caught_up_ = false;
  } else if (exchange_.open()) {
    return;
  }
  *request.mutable_pull()->mutable_after() = cursor_;
  request.mutable_pull()->set_wait(caught_up_);
  exchange_.Ask(request, turn);
}

}  // namespace koalition
