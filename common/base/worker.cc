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
          Wake(step());
          std::unique_lock lock(mutex_);
          while (!stopping_ && std::chrono::steady_clock::now() < due_)
            changed_.wait_until(lock, std::chrono::steady_clock::time_point(due_));
          if (stopping_) return;
          due_ = std::chrono::steady_clock::time_point::max();
        }
      }) {}

void Worker::Wake(double within_seconds) {
  const auto due =
      std::chrono::steady_clock::now() + std::chrono::nanoseconds(static_cast<int64_t>(within_seconds * 1e9));
  const std::lock_guard lock(mutex_);
  if (due >= due_) return;
  due_ = due;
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
  const auto drain = [&] {
    for (size_t i = next++; i < count; i = next++) work(i);
  };
  static const size_t cores = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
  std::vector<std::jthread> helpers;
  while (helpers.size() + 1 < std::min(cores, count)) helpers.emplace_back(drain);
  drain();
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
