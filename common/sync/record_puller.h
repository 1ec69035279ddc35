#pragma once

#include "common/sync/exchange.h"

namespace koalition {

// Reads a neighbour's journal: pulls an offer, fetches what this node lacks, stores it with the new cursor, and
// pulls again. That next pull is the acknowledgement.
class RecordPuller {
 public:
  // Returns the offered ids, which the neighbour therefore has.
  std::vector<RecordId> OnOffer(const v1::SyncMessage& message, const Turn& turn);

  void OnRecords(const v1::SyncMessage& message, const Turn& turn);
  void Advance(const Turn& turn);

  // The neighbour's latest offer was its last, and is stored.
  // Whether Advance may move the cursor.
  bool has_offer() const { return offer_.has_value(); }
  bool caught_up() const { return caught_up_ && !offer_; }

 private:
  void FinishOffer(const Turn& turn);

  Exchange exchange_;
  std::optional<uint64_t> generation_;
  v1::Cursor cursor_;
  std::optional<v1::SyncMessage::Offer> offer_;
  double offered_seconds_ = 0;
  bool caught_up_ = false;
};

}  // namespace koalition
