#pragma once

#include <source_location>
#include <string>

namespace koalition {

// Logs go to standard error. Each call site may write a burst of 20 lines and then one every 10 s; the next line
// that gets through says how many were dropped. Thread-safe.
enum class LogLevel { kInfo, kWarning, kError, kNone };

void SetLogLevel(LogLevel lowest_shown);
void Log(LogLevel level, const std::string& message, std::source_location site = std::source_location::current());

// The budget of one call site.
class RateLimit {
 public:
  RateLimit(double burst, double per_second) : burst_(burst), per_second_(per_second), tokens_(burst) {}

  // Takes `count` tokens if they are there at `now_seconds`.
  bool Take(double now_seconds, double count = 1);

 private:
  double burst_;
  double per_second_;
  double tokens_;
  double filled_seconds_ = 0;
};

}  // namespace koalition
