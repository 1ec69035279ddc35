#pragma once

#include "common/sync/exchange.h"

namespace koalition {

// Answers a neighbour's requests from this node's journal.
class Responder {
 public:
  void OnPull(const v1::SyncMessage& message, const Turn& turn);
  static void OnFetch(const v1::SyncMessage& message, const Turn& turn);
  void OnRead(const v1::SyncMessage& message, const Turn& turn);

  // Answers a waiting pull if there is news.
  void Advance(const Turn& turn);

  // The neighbour has these, so offering them back would only cost bytes.
  void NoteHeld(const std::vector<RecordId>& ids);

 private:
  uint64_t latest_serial_ = 0;
  bool pulling_ = false;
  bool wait_ = false;
  uint64_t position_ = 0;  // The neighbour has everything up to here.
  size_t unsaid_ = 0;      // Records before that which it has but its cursor has not passed.
  std::set<RecordId> held_;
  std::set<std::string> lacked_;  // Blobs that it asked for in vain.
};

}  // namespace koalition
