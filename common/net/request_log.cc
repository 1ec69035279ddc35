#include "common/net/request_log.h"

#include "common/base/text.h"

namespace koalition {

namespace {

constexpr char kSeen[] = "Ri";   // The hash of an id: nothing.
constexpr char kOrder[] = "Ro";  // A number: that hash.
constexpr uint64_t kMaxIds = 10'000;
constexpr size_t kMaxAnswerBytes = 16 << 20;

// Returns whether the id is new.
bool Note(Store& store, const std::string& id) {
  if (store.Has(kSeen + Sha256(id))) return false;
  const uint64_t number = DecodeNumber(store.Floor(kOrder, Store::End()).value_or(Store::Row()).key) + 1;
  store.Put(kSeen + Sha256(id), "");
  store.Put(kOrder + EncodeNumber(number), Sha256(id));
  if (const std::string oldest = kOrder + EncodeNumber(number - kMaxIds); number > kMaxIds) {
    store.Delete(kSeen + store.Get(oldest).value_or(""));
    store.Delete(oldest);
  }
  return true;
}

}  // namespace

RequestLog::Answer RequestLog::Once(const std::string& id, const std::string& request,
                                    const std::function<Answer()>& work) {
  RETURN_IF_ERROR(About("request_id", CheckName(id)));
  const std::string hash = Sha256(request);
  std::unique_lock lock(mutex_);
  answered_.wait(lock, [&] { return !known_.contains(id) || known_[id].answer.has_value(); });
  if (const auto [entry, fresh] = known_.try_emplace(id, Known{hash}); !fresh) {
    RETURN_IF_ERROR(Require(entry->second.request_hash == hash, "the request_id was used for another request"));
    return *entry->second.answer;
  }
  lock.unlock();

  bool fresh = false;
  absl::Status noted =
      node_.Transact([&](Transaction& transaction) { return fresh = Note(transaction.store, id), absl::OkStatus(); });
  if (noted.ok() && !fresh)
    noted = absl::AbortedError("that request_id was taken before, and its answer is not here; look at what it did");
  Answer answer = noted.ok() ? work() : noted;

  lock.lock();
  answered_.notify_all();
  if (!noted.ok()) return known_.erase(id), answer;
  known_[id].answer.emplace(answer);
  bytes_ += oldest_first_.emplace_back(id, answer.ok() ? answer->size() : 0).second;
  for (; oldest_first_.size() > kMaxIds || bytes_ > kMaxAnswerBytes; oldest_first_.pop_front()) {
    bytes_ -= oldest_first_.front().second;
    known_.erase(oldest_first_.front().first);
  }
  return answer;
}

}  // namespace koalition
