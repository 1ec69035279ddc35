#include "common/net/link.h"

#include <atomic>

#include "common/base/log.h"
#include "common/base/worker.h"
#include "common/sync/session.h"

namespace koalition {
namespace {

constexpr double kTickSeconds = 0.5;
constexpr int kCrowd = 16;
constexpr double kCrowdSeconds = 0.005;  // For each link past that many.
constexpr double kMaxMessagesPerSecond = 5000;

}  // namespace

absl::Status RunLink(Node& node, std::optional<Identity> neighbour, const Stream& stream) {
  std::mutex mutex;
  Session session(node, std::move(neighbour));
  absl::Status failure = session.Tick();
  RETURN_IF_ERROR(failure);
  // The Hello goes first, so that a neighbour that is refused can see why.
  for (const v1::SyncMessage& hello : session.TakeOutgoing()) stream.write(hello);
  // Telling each of many neighbours of each record at once would leave time for nothing else, so a crowd gets batches.
  const auto batch_seconds = [&] {
    return std::clamp(kCrowdSeconds * (static_cast<int>(node.subscribers()) - kCrowd), 0.0, 1.0);
  };
  std::atomic<bool> changed = true;
  double stepped_seconds = 0;
  std::atomic<bool> writing = false;
  Worker writer([&] {
    std::unique_lock lock(mutex);
    const auto seconds_left = [&] {
      return stepped_seconds + std::max(changed ? 0 : kTickSeconds, batch_seconds()) - node.clock().Seconds();
    };
    if (failure.ok() && seconds_left() <= 0) {
      changed = false;
      stepped_seconds = node.clock().Seconds();
      failure = session.Tick();
      if (!failure.ok()) stream.cancel();
    }
    const double pause = failure.ok() ? seconds_left() : kTickSeconds;
    const std::vector<v1::SyncMessage> messages = session.TakeOutgoing();
    writing = true;
    lock.unlock();
    for (const v1::SyncMessage& message : messages) stream.write(message);
    writing = false;
    return pause;
  });
  const std::shared_ptr<void> subscription = node.Subscribe([&] { changed = true, writer.Wake(batch_seconds()); });

  RateLimit limit(kMaxMessagesPerSecond, kMaxMessagesPerSecond);
  for (v1::SyncMessage message; stream.read(&message);) {
    while (!limit.Take(node.clock().Seconds())) SleepSeconds(0.01);
    const std::lock_guard lock(mutex);
    changed = false;
    stepped_seconds = node.clock().Seconds();
    failure = session.Receive(message);
    if (!failure.ok()) break;
    writer.Wake();
  }
  absl::Status result;
  {
    const std::lock_guard lock(mutex);
    result = std::exchange(failure, absl::CancelledError());
    session.TakeOutgoing();
  }
  // Cancelling would hide the reason from the neighbour, so do it only if a write is stuck.
  if (!WaitUntil([&] { return !writing; }, 0.2)) stream.cancel();
  return result;
}

}  // namespace koalition
