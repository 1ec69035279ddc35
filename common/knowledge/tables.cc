#include "common/knowledge/tables.h"

#include <algorithm>

#include "common/journal/crypto.h"

namespace koalition {
namespace {

// Each prefix, what follows it in the key, and the value.
constexpr char kDerived[] = "D";
constexpr char kSighting[] = "Ds";     // Id: SightingRow.
constexpr char kShortId[] = "Di";      // ShortId, id: nothing.
constexpr char kKey[] = "Dk";          // A hash of the robot and the record's key, id: nothing.
constexpr char kVerdict[] = "Dv";      // Sighting id, rank: a decision.
constexpr char kProvisional[] = "Dz";  // Sighting id: a decision.
constexpr char kProvisionalCount[] = "Dn";
constexpr char kEdit[] = "De";      // Id: a decision.
constexpr char kLink[] = "Dl";      // Two ids: nothing.
constexpr char kConcept[] = "Dc";   // The root's ShortId, the root: ConceptRow.
constexpr char kNamed[] = "Dm";     // A hash of a name, the root's ShortId, the root: nothing.
constexpr char kTally[] = "Dt";     // Sighting id, counter: a number.
constexpr char kFeatures[] = "Df";  // Sighting id: FeaturesRow.
constexpr char kSummary[] = "Dg";   // Sighting id: what stays in memory of its views.
constexpr char kChecksum[] = "Dh";  // Sighting id: a hash of those two.
constexpr char kQueue[] = "Dq";     // The queue's letter, id: nothing.
constexpr char kOfKind[] = "Do";    // A record kind, id: nothing.
constexpr char kKept[] = "Kv";      // Repeat id: ViewsBlob.
constexpr char kKeptCount[] = "Kn";

constexpr size_t kRankBytes = 16 + kOriginBytes;
constexpr uint64_t kMaxKept = 1000;

// A decision is stored as its rank, which holds its id, then its time and its body.
template <typename Body>
std::string Pack(const Decision<Body>& decision) {
  return decision.rank + EncodeNumber(decision.wall_millis) + decision.body.SerializeAsString();
}

RecordId IdInRank(absl::string_view rank) {
  return MakeId(absl::ClippedSubstr(rank, 16, kOriginBytes), DecodeNumber(absl::ClippedSubstr(rank, 8)));
}

template <typename Body>
Decision<Body> Unpack(absl::string_view bytes) {
  return {IdInRank(bytes), std::string(bytes.substr(0, kRankBytes)),
          static_cast<int64_t>(DecodeNumber(absl::ClippedSubstr(bytes, kRankBytes))),
          Parsed<Body>(absl::ClippedSubstr(bytes, kRankBytes + 8))};
}

template <typename Message>
std::optional<Message> GetRow(Store& store, const std::string& key) {
  const std::optional<std::string> bytes = store.Get(key);
  return bytes ? std::optional(Parsed<Message>(*bytes)) : std::nullopt;
}

std::vector<RecordId> TrailingIds(const std::vector<Store::Row>& rows) {
  std::vector<RecordId> ids;
  ids.reserve(rows.size());
  for (const Store::Row& row : rows)
    ids.push_back(row.key.substr(row.key.size() - std::min(row.key.size(), kRecordIdBytes)));
  return ids;
}

std::string KeyPrefix(const std::string& robot, const std::string& key) { return kKey + Sha256(robot + '\0' + key); }

std::string NamedKey(const std::string& name, const RecordId& root) {
  return kNamed + Sha256(name) + ShortId(root) + root;
}

std::string QueuePrefix(Queue queue) { return std::string(kQueue) + static_cast<char>(queue); }

}  // namespace

std::string ShortId(const RecordId& id) {
  constexpr char kDigits[] = "0123456789abcdefghjkmnpqrstvwxyz";
  std::string text = Sha256(id).substr(0, 10);
  for (char& letter : text) letter = kDigits[letter & 31];
  return text;
}

void Tables::Clear() { store_.DeleteAll(kDerived); }

std::optional<v1::SightingRow> Tables::Sighting(const RecordId& id) const {
  return GetRow<v1::SightingRow>(store_, kSighting + id);
}

void Tables::PutSighting(const RecordId& id, const v1::SightingRow& row) {
  store_.Put(kSighting + id, row.SerializeAsString());
  store_.Put(kShortId + ShortId(id) + id, "");
  if (!row.key().empty()) store_.Put(KeyPrefix(row.robot(), row.key()) + id, "");
}

void Tables::DeleteSighting(const RecordId& id) {
  if (const auto row = Sighting(id)) store_.Delete(KeyPrefix(row->robot(), row->key()) + id);
  for (const char* prefix : {kSighting, kProvisional, kFeatures, kSummary, kChecksum}) store_.Delete(prefix + id);
  store_.Delete(kShortId + ShortId(id) + id);
  store_.DeleteAll(kTally + id);
  SetWaiting(Queue::kBeside, id, false);
}

std::vector<RecordId> Tables::SightingsByShortId(const std::string& prefix, size_t limit) const {
  return TrailingIds(store_.Scan(kShortId + prefix, "", limit));
}

std::vector<RecordId> Tables::Sightings(const std::string& after, size_t limit) const {
  return TrailingIds(store_.Scan(kShortId, after.empty() ? "" : Store::End(after), limit));
}

std::vector<RecordId> Tables::SightingsByKey(const std::string& robot, const std::string& key) const {
  return TrailingIds(store_.Scan(KeyPrefix(robot, key)));
}

std::optional<StoredVerdict> Tables::Verdict(const RecordId& sighting) const {
  if (const auto row = store_.Floor(kVerdict + sighting, Store::End())) return Unpack<v1::VerdictBody>(row->value);
  const std::optional<std::string> provisional = store_.Get(kProvisional + sighting);
  if (!provisional) return std::nullopt;
  StoredVerdict verdict = Unpack<v1::VerdictBody>(*provisional);
  verdict.id.clear();
  return verdict;
}

std::vector<RecordId> Tables::VerdictIds(const RecordId& sighting) const {
  std::vector<RecordId> ids;
  for (const Store::Row& row : store_.Scan(kVerdict + sighting)) ids.push_back(IdInRank(row.key));
  return ids;
}

void Tables::PutVerdict(const RecordId& sighting, const StoredVerdict& verdict) {
  store_.Put(kVerdict + sighting + verdict.rank, Pack(verdict));
  store_.Delete(kProvisional + sighting);
}

void Tables::DeleteVerdict(const RecordId& sighting, const std::string& rank) {
  store_.Delete(kVerdict + sighting + rank);
}

void Tables::PutProvisionalVerdict(const RecordId& sighting, const v1::VerdictBody& body) {
  const std::string count = EncodeNumber(GetNumber(store_, kProvisionalCount) + 1);
  store_.Put(kProvisionalCount, count);
  // It ranks after every real verdict, so that it never changes the id of a concept that the team knows.
  const std::string rank = EncodeNumber(kMaxSequence) + count + std::string(kOriginBytes, 0);
  store_.Put(kProvisional + sighting, Pack(StoredVerdict{.rank = rank, .body = body}));
}

std::optional<StoredEdit> Tables::Edit(const RecordId& id) const {
  const std::optional<std::string> bytes = store_.Get(kEdit + id);
  return bytes ? std::optional(Unpack<v1::EditBody>(*bytes)) : std::nullopt;
}

void Tables::PutEdit(const StoredEdit& edit) { store_.Put(kEdit + edit.id, Pack(edit)); }

void Tables::DeleteEdit(const RecordId& id) { store_.Delete(kEdit + id); }

std::vector<StoredEdit> Tables::EditsOf(const google::protobuf::RepeatedPtrField<RecordId>& sightings) const {
  std::set<RecordId> seen;
  std::vector<StoredEdit> edits;
  for (const RecordId& sighting : sightings) {
    for (const RecordId& id : Links(sighting)) {
      if (!seen.insert(id).second) continue;
      if (std::optional<StoredEdit> edit = Edit(id)) edits.push_back(*std::move(edit));
    }
  }
  std::ranges::sort(edits, {}, &StoredEdit::rank);
  return edits;
}

std::vector<RecordId> Tables::Links(const RecordId& id) const { return TrailingIds(store_.Scan(kLink + id)); }

void Tables::Link(const RecordId& a, const RecordId& b) {
  store_.Put(kLink + a + b, "");
  store_.Put(kLink + b + a, "");
}

void Tables::Unlink(const RecordId& id) {
  for (const RecordId& other : Links(id)) {
    store_.Delete(absl::StrCat(kLink, id, other));
    store_.Delete(absl::StrCat(kLink, other, id));
  }
}

std::optional<v1::ConceptRow> Tables::Concept(const RecordId& root) const {
  return GetRow<v1::ConceptRow>(store_, kConcept + ShortId(root) + root);
}

void Tables::PutConcept(const v1::ConceptRow& row) {
  const RecordId& root = row.sightings(0);
  if (const auto old = Concept(root); old && old->name() != row.name()) store_.Delete(NamedKey(old->name(), root));
  if (!row.name().empty()) store_.Put(NamedKey(row.name(), root), "");
  store_.Put(kConcept + ShortId(root) + root, row.SerializeAsString());
}

void Tables::DeleteConcept(const RecordId& root) {
  if (const auto old = Concept(root)) store_.Delete(NamedKey(old->name(), root));
  store_.Delete(kConcept + ShortId(root) + root);
}

std::vector<v1::ConceptRow> Tables::ConceptsNamed(const std::string& name) const {
  std::vector<v1::ConceptRow> concepts;
  for (const RecordId& root : TrailingIds(store_.Scan(kNamed + Sha256(name)))) {
    if (std::optional<v1::ConceptRow> row = Concept(root)) concepts.push_back(*std::move(row));
  }
  return concepts;
}

std::vector<v1::ConceptRow> Tables::Concepts(const std::string& after, size_t limit) const {
  std::vector<v1::ConceptRow> concepts;
  for (const Store::Row& row : store_.Scan(kConcept, after.empty() ? "" : Store::End(after), limit)) {
    if (auto parsed = Parsed<v1::ConceptRow>(row.value); parsed.sightings_size() > 0)
      concepts.push_back(std::move(parsed));
  }
  return concepts;
}

std::string Tables::Digest() const {
  std::string digest;
  for (const Store::Row& row : store_.Scan(kConcept)) digest = Sha256(absl::StrCat(digest, row.value));
  return digest;
}

RecordId Tables::RootOf(const RecordId& sighting) const {
  return Sighting(sighting).value_or(v1::SightingRow()).root();
}

uint64_t Tables::Tally(const RecordId& sighting, const std::string& counter) const {
  if (!counter.empty()) return GetNumber(store_, kTally + sighting + counter);
  uint64_t sum = 0;
  for (const Store::Row& row : store_.Scan(kTally + sighting)) sum += DecodeNumber(row.value);
  return sum;
}

void Tables::RaiseTally(const RecordId& sighting, const std::string& counter, uint64_t count) {
  store_.Put(kTally + sighting + counter, EncodeNumber(std::max(Tally(sighting, counter), count)));
}

std::string Tables::Features(const RecordId& sighting) const { return store_.Get(kFeatures + sighting).value_or(""); }

std::string Tables::Summary(const RecordId& sighting) const { return store_.Get(kSummary + sighting).value_or(""); }

void Tables::PutFeatures(const RecordId& sighting, const std::string& features, const std::string& summary) {
  store_.Put(kFeatures + sighting, features);
  store_.Put(kSummary + sighting, summary);
  store_.Put(kChecksum + sighting, Sha256(features) + Sha256(summary));
}

// Remade features are no measure of the stored ones, because another processor may have rounded those differently.
bool Tables::FeaturesAreIntact(const RecordId& sighting) const {
  const std::optional<std::string> checksum = store_.Get(kChecksum + sighting);
  return !checksum || checksum == Sha256(Features(sighting)) + Sha256(Summary(sighting));
}

std::vector<RecordId> Tables::OfKind(v1::Record::Kind kind) const {
  return TrailingIds(store_.Scan(kOfKind + EncodeNumber(kind)));
}

void Tables::SetOfKind(v1::Record::Kind kind, const RecordId& id, bool present) {
  const std::string key = kOfKind + EncodeNumber(kind) + id;
  present ? store_.Put(key, "") : store_.Delete(key);
}

std::vector<RecordId> Tables::Waiting(Queue queue, size_t limit, const RecordId& from) const {
  return TrailingIds(store_.Scan(QueuePrefix(queue), from, limit));
}

bool Tables::IsWaiting(Queue queue, const RecordId& id) const { return store_.Has(QueuePrefix(queue) + id); }

void Tables::SetWaiting(Queue queue, const RecordId& id, bool waiting) {
  waiting ? store_.Put(QueuePrefix(queue) + id, "") : store_.Delete(QueuePrefix(queue) + id);
}

std::optional<std::string> Tables::KeptViews(const RecordId& repeat) const { return store_.Get(kKept + repeat); }

void Tables::KeepViews(const RecordId& repeat, const std::string& blob) {
  const uint64_t count = GetNumber(store_, kKeptCount);
  if (count >= kMaxKept) return;
  store_.Put(kKept + repeat, blob);
  store_.Put(kKeptCount, EncodeNumber(count + 1));
}

void Tables::DropKeptViews(const RecordId& repeat) {
  if (!store_.Has(kKept + repeat)) return;
  store_.Delete(kKept + repeat);
  store_.Put(kKeptCount, EncodeNumber(GetNumber(store_, kKeptCount) - 1));
  SetWaiting(Queue::kViewsWanted, repeat, false);
}

}  // namespace koalition
