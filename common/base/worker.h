#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace koalition {

// A thread that runs one step again and again: when woken, and otherwise after the pause that the step asked for.
// Declare it after the members that the step uses, so that it stops before they go.
class Worker {
 public:
  // `step` returns how many seconds to pause.
  explicit Worker(std::function<double()> step);
  ~Worker() { Stop(); }

  // Makes the step run again within that time, even if it is running now. Thread-safe.
  void Wake(double within_seconds = 0);

  // Waits for the current step to end. No step starts afterwards.
  void Stop();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::chrono::steady_clock::time_point due_ = std::chrono::steady_clock::time_point::max();
  bool stopping_ = false;
  std::thread thread_;
};

// Calls `work` with 0 to count - 1, on every core.
void ParallelFor(size_t count, const std::function<void(size_t)>& work);

void SleepSeconds(double seconds);

// Polls until `done` returns true, or returns false after `timeout_seconds`.
bool WaitUntil(const std::function<bool()>& done, double timeout_seconds, double poll_seconds = 0.005);

}  // namespace koalition
