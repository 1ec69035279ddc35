#pragma once

#include "common/sync/exchange.h"

namespace koalition {

// Asks a neighbour for each wanted blob in turn, piece by piece.
class BlobPuller {
 public:
  void OnPiece(const v1::SyncMessage& message, const Turn& turn);
  void Advance(const Turn& turn);

  // There may be more wanted blobs, or the neighbour may have got one that it lacked.
  void LookAgain() { look_again_ = true; }

  // It has asked for every wanted blob.
  bool idle() const { return !passing_ && !look_again_; }

 private:
  Exchange exchange_;
  bool look_again_ = true;
  bool passing_ = false;  // Through the list of wanted blobs.
  std::string passed_;    // The last hash that this pass is done with.
  size_t size_ = 0;       // Of the blob being asked for.
  double next_pass_seconds_ = 0;
  std::map<std::string, double> first_waits_;  // When it first left each blob to another link.
};

}  // namespace koalition
