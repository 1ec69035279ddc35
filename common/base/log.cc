#include "common/base/log.h"

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "common/base/clock.h"
#include "common/base/text.h"

namespace koalition {
namespace {

struct Site {
  RateLimit limit{20, 0.1};
  int dropped = 0;
};

spdlog::logger& Logger() {
  static const std::shared_ptr<spdlog::logger> logger = [] {
    auto made = spdlog::stderr_color_mt("koalition");
    made->set_pattern("%Y-%m-%d %H:%M:%S %^%l%$: %v");
    return made;
  }();
  return *logger;
}

spdlog::level::level_enum ToSpdlog(LogLevel level) {
  if (level == LogLevel::kInfo) return spdlog::level::info;
  if (level == LogLevel::kNone) return spdlog::level::off;
  return level == LogLevel::kWarning ? spdlog::level::warn : spdlog::level::err;
}

}  // namespace

bool RateLimit::Take(double now_seconds, double count) {
  tokens_ = std::min(burst_, tokens_ + (now_seconds - filled_seconds_) * per_second_);
  filled_seconds_ = now_seconds;
  if (tokens_ < count) return false;
  tokens_ -= count;
  return true;
}

void SetLogLevel(LogLevel lowest_shown) { Logger().set_level(ToSpdlog(lowest_shown)); }

void Log(LogLevel level, const std::string& message, std::source_location site) {
  if (!Logger().should_log(ToSpdlog(level))) return;
  static std::mutex mutex;
  static std::map<std::pair<const char*, uint32_t>, Site> sites;
  const std::lock_guard lock(mutex);
  Site& budget = sites[{site.file_name(), site.line()}];
  if (!budget.limit.Take(SystemClock().Seconds())) {
    ++budget.dropped;
    return;
  }
  std::string line = Printable(message);
  if (budget.dropped > 0) line += " (and " + std::to_string(std::exchange(budget.dropped, 0)) + " more like it)";
  Logger().log(ToSpdlog(level), line);
}

}  // namespace koalition
