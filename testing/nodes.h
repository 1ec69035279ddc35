#pragma once

#include "common/journal/memory_store.h"
#include "common/knowledge/judging.h"
#include "common/sync/wire.h"

namespace koalition {

using Disk = std::shared_ptr<MemoryStore::Contents>;
inline Disk NewDisk() { return std::make_shared<MemoryStore::Contents>(); }

// Aborts on failure.
std::unique_ptr<Node> OpenNode(Author author, const Disk& disk = NewDisk(), const Clock& clock = SystemClock());

inline absl::Status Sync(Node& a, Node& b) { return Wire(a, b).Run(); }

// These abort on failure too.
std::set<RecordId> RecordIds(Node& node, std::optional<v1::Record::Kind> kind = std::nullopt);
std::vector<v1::ConceptRow> ConceptRows(Node& node);
std::string Digest(Node& node);
uint32_t Skipped(Node& node);

// A record of a kind that no release knows.
RecordId WriteFuture(Node& node, const std::vector<std::string>& blobs = {});

// Signs whatever it is given, as a faulty or hostile node would.
class Forger {
 public:
  // `origin` gets the public key, and an endorsement if there are credentials.
  Forger(v1::OriginBody origin, uint64_t seed, const Credentials* credentials = nullptr);

  const std::string& first_record() const { return first_record_; }

  // Fills in the origin and the next sequence number.
  std::string Sign(v1::Record record);

 private:
  Key key_;
  uint64_t sequence_ = 0;
  std::string first_record_;
};

v1::OriginBody OriginNamed(const std::string& name, v1::Role role);
v1::Record RecordOf(v1::Record::Kind kind, const google::protobuf::MessageLite& body, const std::string& key = "");
absl::Status Receive(Node& node, const std::string& record);

}  // namespace koalition
