#include "common/knowledge/node.h"

#include "common/base/log.h"
#include "common/base/release.h"
#include "common/base/text.h"
#include "common/journal/keys.h"
#include "common/journal/memory_store.h"

namespace koalition {
namespace {

constexpr char kProfileKey[] = "Nprofile";
constexpr char kSetting[] = "S";
constexpr char kRoleKey[] = "Nrole";
constexpr char kTablesKey[] = "Ntables";
constexpr char kReleaseKey[] = "Nrelease";

// Fills in what the options leave open from the store, and refuses what contradicts it.
absl::Status Reconcile(Store& store, NodeOptions& options) {
  const std::string profile =
      store.Get(kProfileKey).value_or(options.profile != nullptr ? options.profile->name : DefaultProfile().name);
  if (options.profile != nullptr && options.profile->name != profile) {
    return absl::FailedPreconditionError(
        absl::StrCat("the data folder was made with the profile '", profile, "', not '", options.profile->name, "'"));
  }
  if (options.profile == nullptr) {
    ASSIGN_OR_RETURN(options.profile, FindProfile(profile));
  }
  Author& author = options.author;
  const bool open = author.role == v1::ROLE_UNSPECIFIED;
  ASSIGN_OR_RETURN(const v1::Role role,
                   ParseRole(store.Get(kRoleKey).value_or(RoleName(open ? v1::COORDINATOR : author.role))));
  if (!open && author.role != role) {
    return absl::FailedPreconditionError(
        absl::StrCat("the data folder is a ", RoleName(role), "'s, not a ", RoleName(author.role), "'s"));
  }
  author.role = role;
  if (author.credentials) {
    const Identity& identity = author.credentials->identity;
    if (author.name.empty()) author.name = identity.name;
    RETURN_IF_ERROR(Require(identity.role == role && identity.name == author.name, "the certificate is for the ",
                            RoleName(identity.role), " '", identity.name, "', not the ", RoleName(role), " '",
                            author.name, "'"));
  }
  if (author.name.empty()) author.name = RoleName(role);
  return CheckName(author.name);
}

bool IsStorageError(const absl::Status& status) {
  return absl::IsInternal(status) || absl::IsResourceExhausted(status) || absl::IsDataLoss(status);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Node>> Node::Open(std::unique_ptr<Store> store, NodeOptions options) {
  RETURN_IF_ERROR(store->Transact([&] { return Reconcile(*store, options); }));
  std::unique_ptr<Node> node(new Node(std::move(store), std::move(options)));
  RETURN_IF_ERROR(node->Load());
  return node;
}

Node::Node(std::unique_ptr<Store> store, NodeOptions options)
    : options_(std::move(options)),
      classifier_(MakeClassifier(profile())),
      index_([this](const RecordId& id) {
        return Read([&](Transaction& t) { return t.tables.Features(id); }).value_or("");
      }),
      store_(std::move(store)),
      tables_(*store_),
      knowledge_(tables_, *store_, profile()),
      journal_(*store_, knowledge_, options_.author, clock(), *options_.random) {}

absl::Status Node::Load() {
  RETURN_IF_ERROR(Transact([this](Transaction&) {
    store_->Put(kProfileKey, profile().name);
    store_->Put(kRoleKey, RoleName(author().role));
    if (store_->Get(kReleaseKey) != kRelease) {
      store_->Put(kReleaseKey, kRelease);
      journal_.ResetCursors();
    }
    if (GetNumber(*store_, kTablesKey) != Tables::kVersion) {
      store_->Put(kTablesKey, EncodeNumber(Tables::kVersion));
      tables_.Clear();
      if (const absl::Status fault = journal_.Replay(knowledge_); !fault.ok()) {
        Log(LogLevel::kWarning, absl::StrCat("left out while remaking the tables: ", fault.message()));
      }
    }
    unscrubbed_ = store_->Has(keys::kUnscrubbed);
    return journal_.Open();
  }));
  return Transact([this](Transaction&) {
    std::set<RecordId> roots;
    for (const v1::ConceptRow& row : tables_.Concepts()) roots.insert(row.sightings(0));
    index_.Apply(index_.Prepare(tables_, roots), {});
    return absl::OkStatus();
  });
}

void Node::AddEvents(const Knowledge::Changes& changes) {
  const int64_t now = clock().WallMillis();
  for (const RecordId& id : changes.judged) events_.Add(Events::Kind::kJudged, id, now);
  for (const RecordId& root : changes.concepts) events_.Add(Events::Kind::kConcept, root, now);
  for (const RecordId& id : changes.added) events_.Add(Events::Kind::kRecord, id, now);
}

absl::Status Node::Commit(const std::function<absl::Status(Transaction&)>& work, bool& changed) {
  const std::lock_guard lock(mutex_);
  Knowledge::Changes changes;
  LibraryIndex::Update update;
  const absl::Status status = store_->Transact([&] {
    Transaction transaction{journal_, tables_, knowledge_, sync_, events_, *store_};
    const absl::Status done = work(transaction);
    if (done.ok()) knowledge_.Settle();
    changes = knowledge_.TakeChanges();
    RETURN_IF_ERROR(done);
    AddEvents(changes);
    update = index_.Prepare(tables_, changes.concepts);
    if (changes.any) unscrubbed_ = store_->Has(keys::kUnscrubbed);
    return absl::OkStatus();
  });
  if (IsStorageError(status) && std::exchange(storage_fault_, std::string(status.message())).empty()) {
    Log(LogLevel::kError, "cannot store anything new: " + storage_fault_);
  }
  RETURN_IF_ERROR(status);
  changed = changes.any;
  if (changes.teaching) ++teaching_version_;
  index_.Apply(update, changes.removed_sightings);
  if (changed && !std::exchange(storage_fault_, "").empty()) Log(LogLevel::kInfo, "storing works again");
  if (unscrubbed_ && store_->Scrub().ok()) {
    unscrubbed_ = !store_->Transact([this] { return store_->Delete(keys::kUnscrubbed), absl::OkStatus(); }).ok();
  }
  return absl::OkStatus();
}

absl::Status Node::Transact(const std::function<absl::Status(Transaction&)>& work) {
  bool changed = false;
  RETURN_IF_ERROR(Commit(work, changed));
  if (changed) {
    const std::lock_guard lock(listeners_mutex_);
    for (const std::function<void()>& listener : listeners_) listener();
  }
  return absl::OkStatus();
}

absl::Status Node::Transact(const std::function<absl::Status(Journal&, SyncState&)>& work) {
  return Transact([&](Transaction& transaction) { return work(transaction.journal, transaction.sync); });
}

std::shared_ptr<void> Node::Subscribe(std::function<void()> listener) {
  const std::lock_guard lock(listeners_mutex_);
  const auto place = listeners_.insert(listeners_.end(), std::move(listener));
  return {this, [this, place](void*) {
            const std::lock_guard erasing(listeners_mutex_);
            listeners_.erase(place);
          }};
}

std::string Node::Setting(const std::string& name, const std::string& if_unreadable) {
  return Read([&](Transaction&) { return store_->Get(kSetting + name).value_or(""); }).value_or(if_unreadable);
}

absl::Status Node::SetSetting(const std::string& name, const std::string& value) {
  return Transact([&](Transaction&) { return store_->Put(kSetting + name, value), absl::OkStatus(); });
}

std::string Node::storage_fault() const {
  const std::lock_guard lock(mutex_);
  return storage_fault_;
}

absl::StatusOr<uint64_t> Node::Verify() {
  {
    const std::lock_guard lock(mutex_);
    RETURN_IF_ERROR(store_->Check());
  }
  uint64_t records = 0;
  RETURN_IF_ERROR(Transact([&](Transaction&) {
    MemoryStore scratch;
    Tables remade(scratch);
    Knowledge knowledge(remade, *store_, profile());
    if (const absl::Status fault = journal_.Replay(knowledge); !fault.ok())
      return absl::FailedPreconditionError(fault.message());
    // Provisional verdicts are no records, so take them over, in their order.
    std::map<std::string, std::pair<RecordId, v1::VerdictBody>> provisional;
    for (const RecordId& id : tables_.Waiting(Queue::kUnjudged)) {
      if (const std::optional<StoredVerdict> verdict = tables_.Verdict(id))
        provisional[verdict->rank] = {id, verdict->body};
    }
    for (const auto& [rank, verdict] : provisional) knowledge.AddProvisionalVerdict(verdict.first, verdict.second);
    knowledge.Settle();
    for (const Journal::Slot& slot : journal_.After(0, Store::kAll)) {
      ++records;
      if (!tables_.FeaturesAreIntact(slot.id))
        return absl::FailedPreconditionError("a sighting's features do not match their checksum");
    }
    return remade.Digest() == tables_.Digest() ? absl::OkStatus()
                                               : absl::FailedPreconditionError("the concepts do not match the records");
  }));
  return records;
}

}  // namespace koalition
