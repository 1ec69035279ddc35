#include "common/journal/record.h"

#include <set>

namespace koalition {

absl::Status ParseMessage(absl::string_view bytes, google::protobuf::MessageLite& message) {
  if (message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) return absl::OkStatus();
  return absl::InvalidArgumentError("a " + message.GetTypeName() + " cannot be parsed");
}

absl::StatusOr<Entry> ParseEntry(absl::string_view bytes) {
  RETURN_IF_ERROR(Require(bytes.size() <= kMaxRecordBytes, "a record is at most ", kMaxRecordBytes, " bytes"));
  Entry entry;
  RETURN_IF_ERROR(ParseMessage(bytes, entry.envelope));
  RETURN_IF_ERROR(ParseMessage(entry.envelope.record(), entry.record));
  const v1::Record& record = entry.record;
  const bool first = record.kind() == v1::Record::ORIGIN;
  RETURN_IF_ERROR(Require(
      record.origin().size() == kOriginBytes && record.sequence() < kMaxSequence && record.term() < kMaxSequence,
      "a record's origin, sequence or term is out of range"));
  RETURN_IF_ERROR(
      Require(record.kind() > 0 && first == (record.sequence() == 0), "a record's kind does not fit its sequence"));
  RETURN_IF_ERROR(Require(record.key().size() <= 256, "a record's key is at most 256 bytes"));
  RETURN_IF_ERROR(Require(record.blobs_size() <= (first ? 0 : kMaxBlobsPerRecord), "a record has too many blobs"));
  std::set<std::string> hashes;
  for (const v1::BlobName& blob : record.blobs()) {
    RETURN_IF_ERROR(Require(hashes.insert(blob.hash()).second, "a record names a blob twice"));
    RETURN_IF_ERROR(Require(blob.hash().size() == 32 && blob.size() > 0 && blob.size() <= kMaxBlobBytes,
                            "a blob has a bad hash, or is over ", kMaxBlobBytes, " bytes"));
  }
  entry.id = MakeId(record.origin(), record.sequence());
  if (first) RETURN_IF_ERROR(ParseMessage(record.body(), entry.origin));
  return entry;
}

}  // namespace koalition
