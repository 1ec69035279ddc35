#pragma once

#include <atomic>
#include <cstdint>
#include <string>

namespace koalition {

// Time, as logic sees it. Implementations are thread-safe.
class Clock {
 public:
  virtual ~Clock() = default;

  // Seconds from an arbitrary start. Never goes back; use it for every timeout.
  virtual double Seconds() const = 0;

  // Milliseconds since 1970, as far as this machine knows. For display only: a robot's clock may say anything.
  virtual int64_t WallMillis() const = 0;
};

const Clock& SystemClock();

// RFC 3339, in UTC.
std::string TimeText(int64_t wall_millis);

// A clock that moves only when told to.
class ManualClock : public Clock {
 public:
  double Seconds() const override { return seconds_; }
  int64_t WallMillis() const override { return wall_millis_; }

  void Advance(double seconds) {
    seconds_ += seconds;
    wall_millis_ += static_cast<int64_t>(seconds * 1000);
  }
  void SetWallMillis(int64_t millis) { wall_millis_ = millis; }

 private:
  std::atomic<double> seconds_ = 0;
  std::atomic<int64_t> wall_millis_ = 0;
};

}  // namespace koalition
