#include "common/base/worker.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <vector>

#include "common/base/clock.h"

namespace koalition {

Worker::Worker(std::function<double()> step)
    : thread_([this, step = std::move(step)] {
        while (true) {
          const std::chrono::duration<double> pause(step());
          std::unique_lock lock(mutex_);
          changed_.wait_for(lock, pause, [this] { return woken_ || stopping_; });
          if (stopping_) return;
          woken_ = false;
        }
      }) {}

void Worker::Wake() {
  const std::lock_guard lock(mutex_);
  woken_ = true;
  changed_.notify_one();
}

void Worker::Stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    changed_.notify_one();
  }
  if (thread_.joinable()) thread_.join();
}

void ParallelFor(size_t count, const std::function<void(size_t)>& work) {
  std::atomic<size_t> next = 0;
  std::vector<std::jthread> threads(std::clamp(std::thread::hardware_concurrency(), 1U, 8U));
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (size_t i = next++; i < count; i = next++) work(i);
    });
  }
}

void SleepSeconds(double seconds) { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); }

bool WaitUntil(const std::function<bool()>& done, double timeout_seconds, double poll_seconds) {
  const double deadline = SystemClock().Seconds() + timeout_seconds;
  while (!done()) {
    if (SystemClock().Seconds() > deadline) return false;
    SleepSeconds(poll_seconds);
  }
  return true;
}

}  // namespace koalition
