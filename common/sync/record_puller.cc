#include "common/sync/record_puller.h"

#include "common/base/log.h"

namespace koalition {
namespace {

constexpr double kBacklogSeconds = 20;
constexpr size_t kMaxBacklog = 100'000;

}  // namespace

std::vector<RecordId> RecordPuller::OnOffer(const v1::SyncMessage& message, const Turn& turn) {
  if (!exchange_.Close(message, v1::SyncMessage::kPull)) return {};
  offer_ = message.offer();
  if (offer_->more()) {
    SyncState::Backlog& backlog = turn.state.backlogs[turn.status().neighbour.journal()];
    if (backlog.ids.size() < kMaxBacklog) backlog.ids.insert(offer_->ids().begin(), offer_->ids().end());
    backlog.until_seconds = turn.now + kBacklogSeconds;
  }
  return {offer_->ids().begin(), offer_->ids().end()};
}

void RecordPuller::OnRecords(const v1::SyncMessage& message, const Turn& turn) {
  if (!exchange_.Close(message, v1::SyncMessage::kFetch)) return;
  for (const std::string& bytes : message.records().records()) {
    const absl::Status status = turn.journal.Receive(bytes);
    if (status.ok()) continue;
    ++turn.state.skipped;
    Log(LogLevel::kWarning,
        absl::StrCat("skipped a record from ", turn.status().neighbour.name(), ": ", status.message()));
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
      if (!turn.state.record_claims.IsFree(id, turn.link, turn.now)) return;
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
