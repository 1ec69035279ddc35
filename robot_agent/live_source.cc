#include "robot_agent/live_source.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "common/base/clock.h"

namespace koalition {
namespace {

using std::chrono_literals::operator""ms;
constexpr size_t kMaxWaiting = 16;
constexpr double kStaleSeconds = 0.5;

// What the reading thread and the agent share. The thread may be stuck in a driver, so it is never joined, and may
// outlive the source.
class Mailbox {
 public:
  explicit Mailbox(Feed feed) : feed_(feed) {}

  // Returns false once the source has been dropped.
  bool Put(FrameSource::Result result) {
    std::unique_lock lock(mutex_);
    if (feed_ == Feed::kCamera) {
      std::erase_if(waiting_, [](const FrameSource::Result& old) { return std::holds_alternative<Frame>(old); });
    }
    changed_.wait(lock, [this] { return closed_ || waiting_.size() < kMaxWaiting; });
    if (Frame* frame = std::get_if<Frame>(&result))
      frame->index = count_, frame->seconds = SystemClock().Seconds(), frame->live = true;
    ++count_;
    waiting_.push_back(std::move(result));
    changed_.notify_all();
    return !closed_;
  }

  FrameSource::Result Take() {
    std::unique_lock lock(mutex_);
    if (!changed_.wait_for(lock, 100ms, [this] { return !waiting_.empty(); })) return FrameSource::NothingYet();
    const auto stale = [](const FrameSource::Result& result) {
      const Frame* frame = std::get_if<Frame>(&result);
      return frame != nullptr && frame->seconds < SystemClock().Seconds() - kStaleSeconds;
    };
    while (waiting_.size() > 1 && stale(waiting_.front())) waiting_.pop_front();
    FrameSource::Result result = std::move(waiting_.front());
    waiting_.pop_front();
    changed_.notify_all();
    return result;
  }

  // Waits before the next opening. Returns false once the source has been dropped.
  bool Pause() {
    std::unique_lock lock(mutex_);
    return !changed_.wait_for(lock, 500ms, [this] { return closed_; });
  }

  void Close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    changed_.notify_all();
  }

 private:
  const Feed feed_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<FrameSource::Result> waiting_;
  int64_t count_ = 0;
  bool closed_ = false;
};

void Pump(std::unique_ptr<FrameSource> source, const SourceOpener& open, Feed feed, Mailbox& mailbox) {
  while (true) {
    FrameSource::Result result = source->Next();
    const bool ended = std::holds_alternative<FrameSource::End>(result);
    if (ended && feed == Feed::kCamera) result = absl::UnavailableError("lost the camera; reopening it");
    if (!mailbox.Put(std::move(result)) || (ended && feed == Feed::kPipe)) return;
    if (!ended) continue;
    for (source.reset(); !source; source = open().value_or(nullptr)) {
      if (!mailbox.Pause()) return;
    }
  }
}

class LiveSource : public FrameSource {
 public:
  explicit LiveSource(std::shared_ptr<Mailbox> mailbox) : mailbox_(std::move(mailbox)) {}
  ~LiveSource() override { mailbox_->Close(); }

  Result Next() override { return mailbox_->Take(); }

 private:
  const std::shared_ptr<Mailbox> mailbox_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<FrameSource>> OpenLive(SourceOpener open, Feed feed) {
  ASSIGN_OR_RETURN(std::unique_ptr<FrameSource> source, open());
  auto mailbox = std::make_shared<Mailbox>(feed);
  std::thread([source = std::move(source), open = std::move(open), feed, mailbox]() mutable {
    Pump(std::move(source), open, feed, *mailbox);
  }).detach();
  return std::make_unique<LiveSource>(mailbox);
}

PushedSource MakePushedSource() {
  auto mailbox = std::make_shared<Mailbox>(Feed::kPipe);
  return {std::make_unique<LiveSource>(mailbox), [mailbox](Frame frame) { return mailbox->Put(std::move(frame)); }};
}

}  // namespace koalition
