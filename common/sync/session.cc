#include "common/sync/session.h"

#include "common/base/release.h"
#include "common/base/text.h"

namespace koalition {
namespace {

absl::Status CheckIds(const google::protobuf::RepeatedPtrField<std::string>& ids) {
  return Require(ids.size() <= kMaxOfferIds &&
                     std::ranges::all_of(ids, [](const RecordId& id) { return id.size() == kRecordIdBytes; }),
                 "a message has too many ids, or a bad one");
}

}  // namespace

Session::~Session() {
  replica_.ChangeState([this](SyncState& state) {
    state.links.erase(link_);
    state.record_claims.ReleaseAll(link_);
    state.blob_claims.ReleaseAll(link_);
    const double now = replica_.clock().Seconds();
    std::erase_if(state.backlogs, [now](const auto& entry) { return entry.second.until_seconds < now; });
  });
}

absl::Status Session::Step(const v1::SyncMessage* message) {
  RETURN_IF_ERROR(failure_);
  // Most steps only read, and so need not take turns with other servers.
  const bool writes = records_.has_offer() ||
                      (message != nullptr && (message->has_offer() || message->has_records() || message->has_piece()));
  failure_ = (replica_.*(writes ? &Replica::Transact : &Replica::Look))([&](Journal& journal, SyncState& state) {
    if (link_ == 0) link_ = state.next_link++;
    const Turn turn{journal, state, link_, replica_.clock().Seconds(), outbox_};
    if (certified_) RETURN_IF_ERROR(journal.origins().CheckNotRevoked(*certified_));
    if (message != nullptr) RETURN_IF_ERROR(Dispatch(*message, turn));
    if (!greeted_) {
      if (turn.now >= hello_due_seconds_) SayHello(turn);
      return absl::OkStatus();
    }
    records_.Advance(turn);
    if (records_.caught_up()) blobs_.Advance(turn);
    responder_.Advance(turn);
    turn.status().caught_up = records_.caught_up() && blobs_.idle();
    return absl::OkStatus();
  });
  if (!failure_.ok()) outbox_.clear();
  return failure_;
}

absl::Status Session::Dispatch(const v1::SyncMessage& message, const Turn& turn) {
  if (message.has_hello()) return OnHello(message.hello(), turn);
  if (!greeted_) return absl::OkStatus();
  turn.status().heard_seconds = turn.now;
  RETURN_IF_ERROR(CheckIds(message.offer().ids()));
  RETURN_IF_ERROR(CheckIds(message.fetch().ids()));
  RETURN_IF_ERROR(Require(message.records().records_size() <= kMaxOfferIds &&
                              message.piece().data().size() <= kPieceBytes && message.read().hash().size() <= 32,
                          "a message is too large"));
  if (message.has_pull()) responder_.OnPull(message, turn);
  if (message.has_fetch()) Responder::OnFetch(message, turn);
  if (message.has_read()) responder_.OnRead(message, turn);
  if (message.has_offer()) responder_.NoteHeld(records_.OnOffer(message, turn));
  if (message.has_records()) records_.OnRecords(message, turn);
  if (message.has_piece()) blobs_.OnPiece(message, turn);
  if (message.has_offer() || message.has_nudge()) blobs_.LookAgain();
  return absl::OkStatus();
}

void Session::SayHello(const Turn& turn) {
  v1::SyncMessage message;
  v1::SyncMessage::Hello& hello = *message.mutable_hello();
  hello.set_min_protocol(kProtocolVersion);
  hello.set_max_protocol(kProtocolVersion);
  hello.set_journal(turn.journal.id());
  hello.set_name(turn.journal.author().name);
  hello.set_role(turn.journal.author().role);
  hello.set_release(kRelease);
  hello.set_profile(replica_.profile_name());
  hello.set_acknowledges(greeted_);
  turn.Send(message);
  hello_due_seconds_ = turn.now + 2;
}

absl::Status Session::OnHello(const v1::SyncMessage::Hello& hello, const Turn& turn) {
  RETURN_IF_ERROR(CheckName(hello.name()));
  RETURN_IF_ERROR(CheckName(hello.release()));
  RETURN_IF_ERROR(Require(!hello.journal().empty() && hello.journal().size() <= 16, "a bad journal id"));
  if (hello.min_protocol() > kProtocolVersion || hello.max_protocol() < kProtocolVersion) {
    return absl::FailedPreconditionError(
        absl::StrCat(hello.name(), " runs release ", hello.release(), ", which shares no protocol with ", kRelease));
  }
  if (hello.profile() != replica_.profile_name()) {
    return absl::FailedPreconditionError(
        absl::StrCat(hello.name(), " uses the profile '", Printable(hello.profile().substr(0, 40)), "' and ",
                     turn.journal.author().name, " uses '", replica_.profile_name(), "'; a team must share one"));
  }
  const bool node = hello.role() == v1::ROBOT || hello.role() == v1::COORDINATOR;
  if (!node || (certified_ && (certified_->name != hello.name() || certified_->role != hello.role()))) {
    return absl::PermissionDeniedError(absl::StrCat("the certificate does not let ", hello.name(), " sync"));
  }
  if (!std::exchange(greeted_, true)) {
    turn.status() = {.neighbour = hello, .heard_seconds = turn.now};
    // Each name has cursors of its own, so that no node can move another's by claiming its journal's id.
    turn.status().neighbour.set_journal(hello.name() + '\0' + hello.journal());
  }
  if (!hello.acknowledges()) SayHello(turn);
  return absl::OkStatus();
}

std::vector<v1::SyncMessage> Session::TakeOutgoing() {
  std::vector<v1::SyncMessage> messages;
  for (auto& [type, message] : std::exchange(outbox_, {})) messages.push_back(std::move(message));
  return messages;
}

}  // namespace koalition
