#include "common/journal/journal.h"

#include "common/base/release.h"
#include "common/journal/admission.h"
#include "common/journal/keys.h"

namespace koalition {

Journal::Journal(Store& store, Interpreter& interpreter, Author author, const Clock& clock, Random& random)
    : store_(store),
      interpreter_(interpreter),
      author_(std::move(author)),
      clock_(clock),
      key_(Key::NewEd25519(random)),
      origin_(Sha256(key_.PublicBytes()).substr(0, kOriginBytes)),
      epoch_(DecodeNumber(random.Bytes(8)) | 1),
      id_(random.Bytes(8)),
      blobs_(store),
      origins_(store, author_.credentials.get()),
      retired_(store, keys::kRetired),
      forgotten_(store, keys::kForgotten) {}

absl::Status Journal::Open() {
  id_ = store_.Get(keys::kJournalId).value_or(id_);
  store_.Put(keys::kJournalId, id_);
  v1::OriginBody self;
  self.set_name(author_.name);
  self.set_role(author_.role);
  std::vector<std::string> orphans = origins_.Orphans(self);
  orphans.resize(std::min<size_t>(orphans.size(), 6000));  // What one record holds; the next run adopts more.
  return orphans.empty() ? absl::OkStatus() : WriteOrigin(orphans);
}

absl::StatusOr<RecordId> Journal::Sign(v1::Record record) {
  record.set_origin(origin_);
  record.set_wall_millis(clock_.WallMillis());
  if (author_.role == v1::COORDINATOR) {
    const std::string highest = store_.Get(keys::kTerm).value_or("");
    record.set_term(DecodeNumber(highest) + (highest.ends_with(origin_) ? 0 : 1));
  }
  v1::SignedRecord envelope;
  envelope.set_record(record.SerializeAsString());
  envelope.set_signature(key_.Sign(envelope.record()));
  const RecordId id = MakeId(origin_, record.sequence());
  if (IsRetired(id)) return absl::PermissionDeniedError("this node's certificate has been revoked");
  RETURN_IF_ERROR(Take(envelope.SerializeAsString(), true));
  return id;
}

absl::Status Journal::WriteOrigin(const std::vector<std::string>& adopts) {
  v1::OriginBody body;
  body.set_public_key(key_.PublicBytes());
  body.set_name(author_.name);
  body.set_role(author_.role);
  body.set_previous(store_.Get(keys::kLastOrigin).value_or(""));
  body.set_release(kRelease);
  body.mutable_adopts()->Assign(adopts.begin(), adopts.end());
  if (author_.credentials) {
    body.set_certificate(author_.credentials->certificate_der);
    body.set_endorsement(author_.credentials->identity.key.Sign(EndorsedText(body.public_key())));
  }
  store_.Put(keys::kLastOrigin, origin_);
  store_.Put(keys::kOwnOrigin + origin_, "");
  v1::Record record;
  record.set_kind(v1::Record::ORIGIN);
  record.set_body(body.SerializeAsString());
  return Sign(record).status();
}

absl::StatusOr<RecordId> Journal::Write(v1::Record::Kind kind, const google::protobuf::MessageLite& body,
                                        const std::string& key, const std::vector<std::string>& blobs,
                                        bool coordinators_only) {
  if (!store_.Has(keys::kOrigin + origin_)) RETURN_IF_ERROR(WriteOrigin({}));
  v1::Record record;
  record.set_sequence(origins_.LastSequence(origin_) + 1);
  record.set_kind(kind);
  record.set_key(key);
  record.set_coordinators_only(coordinators_only);
  record.set_body(body.SerializeAsString());
  for (const std::string& content : blobs) {
    v1::BlobName& blob = *record.add_blobs();
    blob.set_hash(Sha256(content));
    blob.set_size(content.size());
  }
  ASSIGN_OR_RETURN(const RecordId id, Sign(record));
  for (const std::string& content : blobs) RETURN_IF_ERROR(ReceiveBlob(content));
  return id;
}

absl::Status Journal::Take(const std::string& bytes, bool signed_here) {
  ASSIGN_OR_RETURN(Entry entry, ParseEntry(bytes));
  if (!Lacks(entry.id)) return absl::OkStatus();
  const v1::Record& record = entry.record;
  if (record.kind() != v1::Record::ORIGIN) {
    std::optional<v1::OriginBody> origin = origins_.Get(record.origin());
    RETURN_IF_ERROR(Require(origin.has_value(), "a record comes from an unknown origin"));
    entry.origin = *std::move(origin);
  }
  if (!signed_here) RETURN_IF_ERROR(CheckSignature(entry));
  RETURN_IF_ERROR(CheckRecord(entry));
  RETURN_IF_ERROR(interpreter_.Check(entry));
  for (const v1::BlobName& blob : record.blobs()) {
    RETURN_IF_ERROR(Require(blobs_.Users(blob.hash()).size() < kMaxUsersPerBlob, "too many records name one blob"));
  }

  std::set<std::string> serials;  // Of certificates whose origins or revocations this record adds to.
  if (record.kind() == v1::Record::ORIGIN) {
    const auto admitted = origins_.Admit(record.origin(), entry.origin);
    if (!admitted.ok()) {
      store_.Put(keys::kRefused + record.origin(), "");
      return admitted.status();
    }
    serials = *admitted;
    for (const std::string& adopted : entry.origin.adopts()) {
      if (!store_.Has(keys::kRefused + adopted)) continue;
      store_.Delete(keys::kRefused + adopted);
      ResetCursors();
    }
  }
  Append(entry, bytes);
  if (record.kind() == v1::Record::RETIREMENT) {
    const auto body = Parsed<v1::RetirementBody>(record.body());
    if (body.forgotten()) store_.Put(keys::kUnscrubbed, "");
    for (const auto& range : body.ranges()) {
      if (body.forgotten()) forgotten_.Add(range.first(), range.count());
      Retire(range.first(), range.count());
    }
  } else if (record.kind() == v1::Record::REVOCATION) {
    const auto body = Parsed<v1::RevocationBody>(record.body());
    origins_.AddRevocation(entry.id, body);
    serials = {body.serial()};
  }
  for (const std::string& serial : serials) {
    for (const RecordId& first : origins_.FirstRevokedRecords(serial)) Retire(first, kMaxSequence);
  }
  return absl::OkStatus();
}

void Journal::Append(const Entry& entry, const std::string& bytes) {
  const std::string position = EncodeNumber(Head() + 1);
  if (const uint64_t epoch = epoch_ + 2 * store_.reconnections();
      GetNumber(store_, keys::kEpoch + EncodeNumber(epoch_position_)) != epoch) {
    store_.Put(keys::kEpoch + position, EncodeNumber(epoch));
    epoch_position_ = DecodeNumber(position);
  }
  store_.Put(keys::kHead, position);
  store_.Put(keys::kRecord + entry.id, position + bytes);
  store_.Put(keys::kPosition + position, EncodeNumber(bytes.size()) + entry.id);
  const v1::Record& record = entry.record;
  store_.Put(keys::kOrigin + record.origin(),
             EncodeNumber(std::max(record.sequence(), origins_.LastSequence(record.origin()))));
  NoteTerm(record);
  interpreter_.Add(entry);
  if (record.coordinators_only() && author_.role != v1::COORDINATOR) return;
  for (const v1::BlobName& blob : record.blobs()) {
    blobs_.Reference(blob, entry.id);
    if (const std::optional<std::string> content = blobs_.Get(blob.hash()))
      interpreter_.AddBlob(entry, *content).IgnoreError();
  }
}

void Journal::NoteTerm(const v1::Record& record) {
  const std::string highest = store_.Get(keys::kTerm).value_or("");
  if (record.term() == 0 || record.term() < DecodeNumber(highest)) return;
  const bool alone = record.term() > DecodeNumber(highest) || highest.ends_with(record.origin());
  store_.Put(keys::kTerm, EncodeNumber(record.term()) + (alone ? record.origin() : ""));
}

void Journal::Retire(const RecordId& first, uint64_t count) {
  if (retired_.Contains(first, count)) return;
  retired_.Add(first, count);
  const std::string prefix = keys::kRecord + OriginOf(first);
  const std::string from = EncodeNumber(SequenceOf(first));
  for (std::vector<Store::Row> rows; !(rows = store_.Scan(prefix, from, 1)).empty();) {
    if (DecodeNumber(rows[0].key) - SequenceOf(first) >= count) break;
    const std::optional<Entry> entry = Get(OriginOf(first) + rows[0].key);
    store_.Delete(prefix + rows[0].key);
    store_.Delete(keys::kPosition + rows[0].value.substr(0, 8));
    if (!entry) continue;
    for (const v1::BlobName& blob : entry->record.blobs()) blobs_.Release(blob.hash(), entry->id);
    interpreter_.Remove(*entry);
  }
}

absl::Status Journal::ReceiveBlob(const std::string& content) {
  const std::string hash = Sha256(content);
  if (!blobs_.IsWanted(hash)) return absl::OkStatus();
  absl::Status status = absl::NotFoundError("no record names the blob");
  for (const RecordId& user : blobs_.Users(hash)) {
    const std::optional<Entry> entry = Get(user);
    const absl::Status accepted = entry ? interpreter_.AddBlob(*entry, content) : status;
    if (!status.ok()) status = accepted;
  }
  status.ok() ? blobs_.Put(hash, content) : blobs_.StopWanting(hash);
  return status;
}

absl::Status Journal::Revoke(const std::string& serial) {
  RETURN_IF_ERROR(Require(author_.credentials != nullptr, "this coordinator runs without certificates"));
  RETURN_IF_ERROR(Require(serial != author_.credentials->identity.serial,
                          "a coordinator cannot revoke its own certificate; start it with a new one first"));
  return origins_.IsRevoked(serial) ? absl::OkStatus()
                                    : Write(v1::Record::REVOCATION, origins_.Revocation(serial)).status();
}

bool Journal::Lacks(const RecordId& id) const { return !store_.Has(keys::kRecord + id) && !IsRetired(id); }

std::optional<std::string> Journal::GetBytes(const RecordId& id) const {
  std::optional<std::string> row = store_.Get(keys::kRecord + id);
  if (row) row->erase(0, 8);
  return row;
}

std::optional<Entry> Journal::Get(const RecordId& id) const {
  absl::StatusOr<Entry> entry = ParseEntry(GetBytes(id).value_or(""));
  if (!entry.ok()) return std::nullopt;
  entry->origin = origins_.Get(OriginOf(id)).value_or(v1::OriginBody());
  return *std::move(entry);
}

std::vector<Journal::Slot> Journal::After(uint64_t position, size_t limit) const {
  std::vector<Slot> slots;
  for (const Store::Row& row : store_.Scan(keys::kPosition, EncodeNumber(position + 1), limit)) {
    slots.push_back({DecodeNumber(row.key), RecordId(absl::ClippedSubstr(row.value, 8)), DecodeNumber(row.value)});
  }
  return slots;
}

uint64_t Journal::PositionOf(const RecordId& id) const { return GetNumber(store_, keys::kRecord + id); }

uint64_t Journal::Head() const { return GetNumber(store_, keys::kHead); }

uint64_t Journal::EpochAt(uint64_t position) const {
  const std::optional<Store::Row> row = store_.Floor(keys::kEpoch, EncodeNumber(position));
  return row && position <= Head() ? DecodeNumber(row->value) : 0;
}

std::string Journal::GetCursor(const std::string& neighbour) const {
  return store_.Get(keys::kCursor + neighbour).value_or("");
}

void Journal::SetCursor(const std::string& neighbour, const std::string& cursor) {
  store_.Put(keys::kCursor + neighbour, cursor);
}

void Journal::ResetCursors() {
  store_.DeleteAll(keys::kCursor);
  store_.Put(keys::kGeneration, EncodeNumber(CursorGeneration() + 1));
}

uint64_t Journal::CursorGeneration() const { return GetNumber(store_, keys::kGeneration); }

absl::Status Journal::Replay(Interpreter& interpreter) {
  absl::Status first_fault;
  for (std::vector<Slot> slots = After(0, 256); !slots.empty(); slots = After(slots.back().position, 256)) {
    for (const Slot& slot : slots) {
      const std::optional<Entry> entry = Get(slot.id);
      absl::Status status =
          entry && entry->id == slot.id ? CheckSignature(*entry) : absl::DataLossError("it is missing or unreadable");
      if (status.ok()) status = CheckRecord(*entry);
      if (status.ok()) status = interpreter.Check(*entry);
      if (status.ok()) interpreter.Add(*entry);
      for (int i = 0; status.ok() && i < entry->record.blobs_size(); ++i) {
        const std::string& hash = entry->record.blobs(i).hash();
        const std::optional<std::string> content = blobs_.Get(hash);
        if (!content) continue;
        status = Sha256(*content) == hash ? interpreter.AddBlob(*entry, *content)
                                          : absl::DataLossError("its blob does not match its hash");
      }
      first_fault.Update(About(absl::StrCat("record ", slot.position), status));
    }
  }
  return first_fault;
}

}  // namespace koalition
