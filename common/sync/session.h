#pragma once

#include "common/sync/blob_puller.h"
#include "common/sync/record_puller.h"
#include "common/sync/responder.h"

namespace koalition {

// One end of one link. It has no thread, socket or timer: the transport gives it each message, calls Tick when the
// journal has changed and at least twice a second, and sends what those return. Not thread-safe.
//
// Any error ends the link. Nothing is sent until the transaction behind it is durable, so the neighbour never hears
// of what a crash could undo.
class Session {
 public:
  // `certified` is who TLS says that the neighbour is.
  explicit Session(Replica& replica, std::optional<Identity> certified = std::nullopt)
      : replica_(replica), certified_(std::move(certified)) {}
  Session(const Session&) = delete;
  ~Session();

  absl::Status Receive(const v1::SyncMessage& message) { return Step(&message); }
  absl::Status Tick() { return Step(nullptr); }

  // At most one message of each type.
  std::vector<v1::SyncMessage> TakeOutgoing();

 private:
  absl::Status Step(const v1::SyncMessage* message);
  absl::Status OnHello(const v1::SyncMessage::Hello& hello, const Turn& turn);
  absl::Status Dispatch(const v1::SyncMessage& message, const Turn& turn);
  void SayHello(const Turn& turn);

  Replica& replica_;
  const std::optional<Identity> certified_;
  uint64_t link_ = 0;
  absl::Status failure_;
  bool greeted_ = false;  // The neighbour's Hello has come.
  double hello_due_seconds_ = 0;
  RecordPuller records_;
  BlobPuller blobs_;
  Responder responder_;
  Outbox outbox_;
};

}  // namespace koalition
