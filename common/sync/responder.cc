#include "common/sync/responder.h"

namespace koalition {
namespace {

constexpr size_t kMaxHeld = 4096;
constexpr size_t kMaxLacked = 16;

}  // namespace

void Responder::NoteHeld(const std::vector<RecordId>& ids) {
  if (held_.size() > kMaxHeld) held_.clear();
  held_.insert(ids.begin(), ids.end());
}

void Responder::OnPull(const v1::SyncMessage& message, const Turn& turn) {
  if (message.serial() < latest_serial_ || (message.serial() == latest_serial_ && pulling_)) return;
  latest_serial_ = message.serial();
  const v1::Cursor& after = message.pull().after();
  const bool ours = after.epoch() != 0 && turn.journal.EpochAt(after.position()) == after.epoch();
  position_ = turn.status().acknowledged = ours ? after.position() : 0;
  pulling_ = true;
  wait_ = message.pull().wait();
  unsaid_ = 0;
}

void Responder::Advance(const Turn& turn) {
  const Blobs& blobs = turn.journal.blobs();
  if (std::erase_if(lacked_, [&](const std::string& hash) { return blobs.Has(hash); }) > 0) {
    v1::SyncMessage nudge;
    nudge.mutable_nudge();
    turn.Send(nudge);
  }
  if (!pulling_) return;
  const std::vector<Journal::Slot> slots = turn.journal.After(position_, kMaxOfferIds);
  v1::SyncMessage answer;
  v1::SyncMessage::Offer& offer = *answer.mutable_offer();
  uint64_t end = slots.size() < kMaxOfferIds ? turn.journal.Head() : slots.back().position;
  size_t bytes = 0;
  for (const Journal::Slot& slot : slots) {
    if (held_.erase(slot.id) > 0) continue;
    if ((bytes += slot.bytes) > kMaxOfferBytes) {
      end = slot.position - 1;
      break;
    }
    offer.add_ids(slot.id);
  }
  offer.set_more(end < turn.journal.Head());
  if (wait_ && offer.ids().empty() && !offer.more() && (unsaid_ += slots.size()) < kMaxOfferIds) {
    position_ = turn.status().acknowledged = end;
    return;
  }
  answer.set_serial(latest_serial_);
  offer.mutable_end()->set_position(end);
  offer.mutable_end()->set_epoch(turn.journal.EpochAt(end));
  turn.Send(answer);
  pulling_ = false;
}

void Responder::OnFetch(const v1::SyncMessage& message, const Turn& turn) {
  v1::SyncMessage answer;
  answer.set_serial(message.serial());
  v1::SyncMessage::Records& records = *answer.mutable_records();
  size_t total = 0;
  for (const RecordId& id : message.fetch().ids()) {
    std::optional<std::string> bytes = turn.journal.GetBytes(id);
    if (bytes && (total += bytes->size()) <= kMaxOfferBytes) records.add_records(*std::move(bytes));
  }
  turn.Send(answer);
}

void Responder::OnRead(const v1::SyncMessage& message, const Turn& turn) {
  const std::string& hash = message.read().hash();
  const std::string content = turn.journal.blobs().Get(hash).value_or("");
  // Its record may not have come here yet either.
  if (content.empty() && lacked_.insert(hash).second && lacked_.size() > kMaxLacked) lacked_.erase(lacked_.begin());
  v1::SyncMessage answer;
  answer.set_serial(message.serial());
  answer.mutable_piece()->set_size(content.size());
  answer.mutable_piece()->set_data(std::string(absl::ClippedSubstr(content, message.read().offset(), kPieceBytes)));
  turn.Send(answer);
}

}  // namespace koalition
