#pragma once

#include <mutex>

#include "common/concepts/classifier.h"
#include "common/knowledge/events.h"
#include "common/knowledge/knowledge.h"
#include "common/knowledge/library_index.h"
#include "common/knowledge/model_shelf.h"
#include "common/sync/replica.h"

namespace koalition {

struct NodeOptions {
  // With no role, the node takes the one that its store remembers.
  Author author;

  // If null, the one that the store remembers, or the default.
  const Profile* profile = nullptr;

  const Clock* clock = &SystemClock();
  Random* random = &SystemRandom();
};

// What work inside a transaction may use.
struct Transaction {
  Journal& journal;
  Tables& tables;
  Knowledge& knowledge;
  SyncState& sync;
  const Events& events;
  Store& store;  // For rows that are this node's own, and neither records nor derived from them.
};

// What agents and coordinators have in common: a journal, the tables derived from it, and a classifier. It has no
// thread and no socket. Thread-safe.
class Node : public Replica {
 public:
  // Refuses a store that was made for another profile or role.
  static absl::StatusOr<std::unique_ptr<Node>> Open(std::unique_ptr<Store> store, NodeOptions options);

  // Runs `work` alone, and commits unless it fails. It must not use a Library, which may need a transaction too.
  absl::Status Transact(const std::function<absl::Status(Transaction&)>& work) { return Run(&Store::Transact, work); }
  absl::Status Transact(const std::function<absl::Status(Journal&, SyncState&)>& work) override;
  absl::Status Look(const std::function<absl::Status(Journal&, SyncState&)>& work) override;
  void ChangeState(const std::function<void(SyncState&)>& work) override;

  // Transact, for work that writes nothing, and returns a value or an absl::StatusOr of one.
  template <typename Work>
  auto Read(Work work) {
    using Result = decltype(AsStatusOr(work(std::declval<Transaction&>())));
    Result result;
    const absl::Status status = Run(&Store::Read, [&](Transaction& transaction) {
      result = AsStatusOr(work(transaction));
      return result.status();
    });
    return status.ok() ? std::move(result) : Result(status);
  }

  // Calls `listener` after each commit that changed something, until the result is dropped. It must be quick, and must
  // not call this node.
  [[nodiscard]] std::shared_ptr<void> Subscribe(std::function<void()> listener);

  // Checks the store, every signature and blob, and that the tables are what the records give. Returns the number of
  // records.
  absl::StatusOr<uint64_t> Verify();

  // A small value of this node's own, which is no record. Setting it to what it is writes nothing.
  std::string Setting(const std::string& name, const std::string& if_unreadable = "");
  absl::Status SetSetting(const std::string& name, const std::string& value);
  absl::Status ChangeSetting(const std::string& name, const std::function<std::string(const std::string&)>& change);

  // Whether this server judges and trains; see Store::Leads. It also takes in what other servers have written, so call
  // it often if there are any.
  absl::StatusOr<bool> Leads() {
    return Read([](Transaction& transaction) { return transaction.store.Leads(); });
  }

  // These two never wait for the store, so that a stop need not.
  bool IsRevoked(const std::string& serial) const;
  std::string Token(const std::string& key) const;
  // An empty value removes it.
  absl::Status SetToken(const std::string& key, const std::string& value);

  size_t subscribers() const { return subscribers_; }

  // Why the latest write failed, until one succeeds.
  std::string storage_fault() const;

  std::shared_ptr<const Library> library() { return index_.library(); }
  ModelShelf& models() { return models_; }
  // Rises whenever a lesson or a model changes.
  uint64_t teaching_version() const { return teaching_version_; }
  const Classifier& classifier() const { return *classifier_; }
  const Profile& profile() const { return *options_.profile; }
  const Author& author() const { return options_.author; }
  const Clock& clock() const override { return *options_.clock; }
  const std::string& profile_name() const override { return profile().name; }

 private:
  Node(std::unique_ptr<Store> store, NodeOptions options);
  absl::Status Load();
  void AddEvents(const Knowledge::Changes& changes);
  using Begin = absl::Status (Store::*)(const std::function<absl::Status()>&);
  absl::Status Run(Begin begin, const std::function<absl::Status(Transaction&)>& work);
  absl::Status Commit(Begin begin, const std::function<absl::Status(Transaction&)>& work, bool& changed);
  absl::StatusOr<std::set<RecordId>> RootsChangedElsewhere();
  void HearOfBacklogs();
  void TellOfBacklogs();

  const NodeOptions options_;
  const std::unique_ptr<Classifier> classifier_;
  LibraryIndex index_;

  mutable std::mutex mutex_;
  const std::unique_ptr<Store> store_;
  Tables tables_;
  Knowledge knowledge_;
  Journal journal_;
  Events events_{*store_};
  SyncState sync_;
  bool unscrubbed_ = false;
  // What is in memory follows the store up to these. With `behind_`, another process has written since.
  std::string seen_event_;
  std::optional<uint64_t> seen_news_;
  bool behind_ = true;
  std::optional<uint64_t> seen_backlog_;

  std::atomic<uint64_t> teaching_version_ = 1;
  ModelShelf models_{*this};

  mutable std::mutex told_mutex_;
  std::string storage_fault_;
  struct Access {
    std::set<std::string> revoked;
    std::map<std::string, std::string> tokens;
  } access_;

  std::atomic<size_t> subscribers_ = 0;
  std::mutex listeners_mutex_;
  std::list<std::function<void()>> listeners_;
};

}  // namespace koalition
