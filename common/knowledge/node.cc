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
constexpr char kNewsKey[] = "Nnews";        // Rises with each change to lessons, models, revocations or tokens.
constexpr char kBacklogKey[] = "Nbacklog";  // Rises while a neighbour's backlog is being taken in.
constexpr char kToken[] = "Stoken ";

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
                            author.name, "'; see --certs and KOALITION_CERTS"));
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
  return Transact([this](Transaction&) {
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
  });
}

void Node::AddEvents(const Knowledge::Changes& changes) {
  const int64_t now = clock().WallMillis();
  for (const RecordId& id : changes.judged) events_.Add(Events::Kind::kJudged, id, now);
  for (const RecordId& root : changes.concepts) events_.Add(Events::Kind::kConcept, root, now);
  for (const RecordId& id : changes.added) events_.Add(Events::Kind::kRecord, id, now);
}

absl::StatusOr<std::set<RecordId>> Node::RootsChangedElsewhere() {
  if (GetNumber(*store_, kTablesKey) != Tables::kVersion)
    return absl::FailedPreconditionError(
        "a server of another release has remade the database's tables; run that release");
  const auto events = events_.After(seen_event_, Store::kAll);
  if (!events.ok()) return index_.AllRoots(tables_);
  std::set<RecordId> roots;
  for (const Events::Event& event : *events) {
    if (event.kind == Events::Kind::kConcept) roots.insert(event.subject);
  }
  return roots;
}

void Node::TellOfBacklogs() {
  const auto live = [&](const auto& entry) { return clock().Seconds() < entry.second.until_seconds; };
  if (author().role != v1::COORDINATOR || std::ranges::none_of(sync_.backlogs, live)) return;
  store_->Put(kBacklogKey, EncodeNumber(seen_backlog_.emplace(GetNumber(*store_, kBacklogKey) + 1)));
}

void Node::HearOfBacklogs() {
  const uint64_t count = GetNumber(*store_, kBacklogKey);
  if (std::exchange(seen_backlog_, count).value_or(count) >= count) return;
  const double now = clock().Seconds();
  if (now > sync_.elsewhere_until_seconds) sync_.elsewhere_since_seconds = now;
  sync_.elsewhere_until_seconds = now + 2;
}

absl::Status Node::Commit(Begin begin, const std::function<absl::Status(Transaction&)>& work, bool& changed) {
  const std::lock_guard lock(mutex_);
  Knowledge::Changes changes;
  LibraryIndex::Update update;
  absl::Status done;
  std::string event = seen_event_;
  std::optional<uint64_t> news = seen_news_;
  Access access;
  const absl::Status status = (*store_.*begin)([&] {
    behind_ |= store_->ChangedElsewhere();
    if (behind_) HearOfBacklogs();
    Transaction transaction{journal_, tables_, knowledge_, sync_, events_, *store_};
    done = work(transaction);
    if (done.ok()) knowledge_.Settle();
    changes = knowledge_.TakeChanges();
    RETURN_IF_ERROR(done);
    if (!changes.any && !behind_) return absl::OkStatus();
    ASSIGN_OR_RETURN(std::set<RecordId> roots, behind_ ? RootsChangedElsewhere() : std::set<RecordId>());
    AddEvents(changes);
    roots.merge(changes.concepts);
    update = index_.Prepare(tables_, roots);
    event = events_.Head();
    news = GetNumber(*store_, kNewsKey);
    if (changes.teaching || changes.access) store_->Put(kNewsKey, EncodeNumber(++*news));
    if (news != seen_news_) {
      access.revoked = journal_.origins().RevokedSerials();
      for (const Store::Row& row : store_->Scan(kToken)) access.tokens[row.key] = row.value;
    }
    if (changes.any) TellOfBacklogs();
    unscrubbed_ = store_->Has(keys::kUnscrubbed);
    return absl::OkStatus();
  });
  std::unique_lock telling(told_mutex_);
  const bool stored_badly = IsStorageError(status) || (absl::IsUnavailable(status) && status != done);
  if (stored_badly && std::exchange(storage_fault_, std::string(status.message())).empty()) {
    Log(LogLevel::kError, "cannot store anything new: " + storage_fault_);
  }
  behind_ |= stored_badly && absl::IsUnavailable(status);  // So that the database's return counts as a change.
  RETURN_IF_ERROR(status);
  changed = std::exchange(behind_, false) || changes.any;
  seen_event_ = event;
  if (std::exchange(seen_news_, news) != news) ++teaching_version_, access_ = std::move(access);
  if (changed && !std::exchange(storage_fault_, "").empty()) Log(LogLevel::kInfo, "storing works again");
  telling.unlock();
  index_.Apply(update, changes.removed_sightings);
  if (unscrubbed_ && store_->Scrub().ok()) {
    unscrubbed_ = !store_
                       ->Transact([this] {
                         behind_ |= store_->ChangedElsewhere();
                         return store_->Delete(keys::kUnscrubbed), absl::OkStatus();
                       })
                       .ok();
  }
  return absl::OkStatus();
}

absl::Status Node::Run(Begin begin, const std::function<absl::Status(Transaction&)>& work) {
  bool changed = false;
  RETURN_IF_ERROR(Commit(begin, work, changed));
  if (changed) {
    const std::lock_guard lock(listeners_mutex_);
    for (const std::function<void()>& listener : listeners_) listener();
  }
  return absl::OkStatus();
}

absl::Status Node::Transact(const std::function<absl::Status(Journal&, SyncState&)>& work) {
  return Transact([&](Transaction& transaction) { return work(transaction.journal, transaction.sync); });
}

absl::Status Node::Look(const std::function<absl::Status(Journal&, SyncState&)>& work) {
  return Run(&Store::Read, [&](Transaction& transaction) { return work(transaction.journal, transaction.sync); });
}

void Node::ChangeState(const std::function<void(SyncState&)>& work) {
  const std::lock_guard lock(mutex_);
  work(sync_);
}

std::shared_ptr<void> Node::Subscribe(std::function<void()> listener) {
  const std::lock_guard lock(listeners_mutex_);
  const auto place = listeners_.insert(listeners_.end(), std::move(listener));
  ++subscribers_;
  return {this, [this, place](void*) {
            const std::lock_guard erasing(listeners_mutex_);
            listeners_.erase(place);
            --subscribers_;
          }};
}

std::string Node::Setting(const std::string& name, const std::string& if_unreadable) {
  return Read([&](Transaction&) { return store_->Get(kSetting + name).value_or(""); }).value_or(if_unreadable);
}

absl::Status Node::SetSetting(const std::string& name, const std::string& value) {
  return ChangeSetting(name, [&](const std::string&) { return value; });
}

absl::Status Node::ChangeSetting(const std::string& name,
                                 const std::function<std::string(const std::string&)>& change) {
  return Transact([&](Transaction&) {
    return store_->Put(kSetting + name, change(store_->Get(kSetting + name).value_or(""))), absl::OkStatus();
  });
}

std::string Node::Token(const std::string& key) const {
  const std::lock_guard lock(told_mutex_);
  return access_.tokens.contains(key) ? access_.tokens.at(key) : "";
}

absl::Status Node::SetToken(const std::string& key, const std::string& value) {
  return Transact([&](Transaction&) {
    value.empty() ? store_->Delete(kToken + key) : store_->Put(kToken + key, value);
    return knowledge_.NoteTokenChange(), absl::OkStatus();
  });
}

bool Node::IsRevoked(const std::string& serial) const {
  const std::lock_guard lock(told_mutex_);
  return access_.revoked.contains(serial);
}

std::string Node::storage_fault() const {
  const std::lock_guard lock(told_mutex_);
  return storage_fault_;
}

absl::StatusOr<uint64_t> Node::Verify() {
  {
    const std::lock_guard lock(mutex_);
    RETURN_IF_ERROR(store_->Check());
  }
  uint64_t records = 0;
  RETURN_IF_ERROR(Run(&Store::Read, [&](Transaction&) {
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
