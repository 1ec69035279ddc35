#pragma once

#include <string>

#include "common/journal/store.h"
#include "koalition/v1/stored.pb.h"

namespace koalition {

// The origin, then the sequence number.
using RecordId = std::string;
inline constexpr size_t kOriginBytes = 16;
inline constexpr size_t kRecordIdBytes = kOriginBytes + 8;

inline constexpr size_t kMaxRecordBytes = 128 << 10;
inline constexpr size_t kMaxBlobBytes = 4 << 20;
inline constexpr int kMaxBlobsPerRecord = 2048;
inline constexpr size_t kMaxUsersPerBlob = 64;               // Each one decodes it.
inline constexpr uint64_t kMaxSequence = uint64_t{1} << 62;  // Also the limit on terms.

inline RecordId MakeId(absl::string_view origin, uint64_t sequence) {
  return absl::StrCat(origin, EncodeNumber(sequence));
}
inline std::string OriginOf(const RecordId& id) { return id.substr(0, kOriginBytes); }
inline uint64_t SequenceOf(const RecordId& id) { return DecodeNumber(absl::ClippedSubstr(id, kOriginBytes)); }

// A parsed record, with what its origin's first record says.
struct Entry {
  RecordId id;
  v1::SignedRecord envelope;
  v1::Record record;
  v1::OriginBody origin;

  // Of two decisions, the one whose rank sorts later wins.
  std::string Rank() const { return EncodeNumber(record.term()) + EncodeNumber(record.sequence()) + record.origin(); }
};

// Parses a serialised SignedRecord and checks its sizes. It checks no signature, and fills `origin` only for an
// origin's first record.
absl::StatusOr<Entry> ParseEntry(absl::string_view bytes);

absl::Status ParseMessage(absl::string_view bytes, google::protobuf::MessageLite& message);

// For what was validated when it was stored.
template <typename Message>
Message Parsed(absl::string_view bytes) {
  Message message;
  ParseMessage(bytes, message).IgnoreError();
  return message;
}

}  // namespace koalition
