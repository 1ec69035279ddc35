#include "common/base/clock.h"

#include <chrono>

#include "absl/time/time.h"

namespace koalition {
namespace {

class RealClock : public Clock {
 public:
  double Seconds() const override {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
  }
  int64_t WallMillis() const override {
    return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
  }
};

}  // namespace

std::string TimeText(int64_t wall_millis) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromUnixMillis(wall_millis), absl::UTCTimeZone());
}

const Clock& SystemClock() {
  static const RealClock clock;
  return clock;
}

}  // namespace koalition
