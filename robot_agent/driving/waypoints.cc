#include "robot_agent/driving/waypoints.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "common/base/log.h"
#include "robot_agent/driving/navigator.h"

namespace koalition {
namespace {

class WaypointDriver : public Behaviour {
 public:
  explicit WaypointDriver(std::vector<Point> waypoints) : waypoints_(std::move(waypoints)) {}

  std::optional<Velocity> Step(const Situation& situation) override {
    if (next_ == waypoints_.size()) return std::nullopt;
    if (const std::optional<Velocity> velocity = navigator_.GoTo(situation, waypoints_[next_], 0.1)) return velocity;
    if (!navigator_.arrived()) Log(LogLevel::kWarning, absl::StrCat("cannot reach waypoint ", next_ + 1, "; going on"));
    ++next_;
    navigator_ = {};
    return Velocity();
  }

  std::string Activity() const override {
    return absl::StrCat("going to waypoint ", next_ + 1, " of ", waypoints_.size());
  }

 private:
  const std::vector<Point> waypoints_;
  size_t next_ = 0;
  Navigator navigator_;
};

}  // namespace

absl::StatusOr<std::vector<Point>> ReadWaypoints(const Path& path) {
  ASSIGN_OR_RETURN(const std::vector<std::string> lines, ReadLines(path, 1 << 20));
  std::vector<Point> waypoints;
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::vector<std::string> fields = absl::StrSplit(
        absl::AsciiStrToLower(lines[i].substr(0, lines[i].find('#'))), absl::ByAnyChar(",; \t\""), absl::SkipEmpty());
    if (fields.empty() || fields == std::vector<std::string>{"x", "y"}) continue;
    Point& point = waypoints.emplace_back();
    RETURN_IF_ERROR(Require(fields.size() == 2 && absl::SimpleAtod(fields[0], &point.x) &&
                                absl::SimpleAtod(fields[1], &point.y) && IsSound(point),
                            path.string(), ", line ", i + 1, ": expected x and y in metres, such as 1.5, -2"));
  }
  RETURN_IF_ERROR(Require(!waypoints.empty(), path.string(), " has no waypoints"));
  return waypoints;
}

std::unique_ptr<Behaviour> FollowWaypoints(std::vector<Point> waypoints) {
  return std::make_unique<WaypointDriver>(std::move(waypoints));
}

}  // namespace koalition
