#include "testing/nodes.h"

#include "common/journal/admission.h"

namespace koalition {

std::unique_ptr<Node> OpenNode(Author author, const Disk& disk, const Clock& clock) {
  return Node::Open(std::make_unique<MemoryStore>(disk), {.author = std::move(author), .clock = &clock}).value();
}

std::set<RecordId> RecordIds(Node& node, std::optional<v1::Record::Kind> kind) {
  const auto list = [&](Transaction& transaction) {
    std::set<RecordId> ids;
    for (const Journal::Slot& slot : transaction.journal.After(0, Store::kAll)) {
      if (!kind || transaction.journal.Get(slot.id)->record.kind() == kind) ids.insert(slot.id);
    }
    return ids;
  };
  return node.Read(list).value();
}

std::vector<v1::ConceptRow> ConceptRows(Node& node) {
  return node.Read([](Transaction& transaction) { return transaction.tables.Concepts(); }).value();
}

std::string Digest(Node& node) {
  return node.Read([](Transaction& transaction) { return transaction.tables.Digest(); }).value();
}

uint32_t Skipped(Node& node) {
  return node.Read([](Transaction& transaction) { return transaction.sync.skipped; }).value();
}

RecordId WriteFuture(Node& node, const std::vector<std::string>& blobs) {
  const auto write = [&](Transaction& transaction) {
    return transaction.journal.Write(static_cast<v1::Record::Kind>(999), v1::Cursor(), "", blobs).value();
  };
  return node.Read(write).value();
}

Forger::Forger(v1::OriginBody origin, uint64_t seed, const Credentials* credentials) {
  SeededRandom random(seed);
  key_ = Key::NewEd25519(random);
  origin.set_public_key(key_.PublicBytes());
  if (credentials != nullptr) {
    origin.set_certificate(credentials->certificate_der);
    origin.set_endorsement(credentials->identity.key.Sign(EndorsedText(origin.public_key())));
  }
  first_record_ = Sign(RecordOf(v1::Record::ORIGIN, origin));
}

std::string Forger::Sign(v1::Record record) {
  record.set_origin(Sha256(key_.PublicBytes()).substr(0, kOriginBytes));
  record.set_sequence(sequence_++);
  v1::SignedRecord envelope;
  envelope.set_record(record.SerializeAsString());
  envelope.set_signature(key_.Sign(envelope.record()));
  return envelope.SerializeAsString();
}

v1::OriginBody OriginNamed(const std::string& name, v1::Role role) {
  v1::OriginBody origin;
  origin.set_name(name);
  origin.set_role(role);
  origin.set_release("9.9");
  return origin;
}

v1::Record RecordOf(v1::Record::Kind kind, const google::protobuf::MessageLite& body, const std::string& key) {
  v1::Record record;
  record.set_kind(kind);
  record.set_key(key);
  record.set_body(body.SerializeAsString());
  return record;
}

absl::Status Receive(Node& node, const std::string& record) {
  return node.Transact([&](Transaction& transaction) { return transaction.journal.Receive(record); });
}

}  // namespace koalition
