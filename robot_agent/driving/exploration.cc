#include "robot_agent/driving/exploration.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/strip.h"
#include "robot_agent/driving/patterns.h"
#include "robot_agent/driving/team_explorer.h"
#include "robot_agent/driving/waypoints.h"

namespace koalition {

absl::StatusOr<std::unique_ptr<Behaviour>> MakeExploration(const std::string& how) {
  if (const std::optional<Pattern> pattern = FindPattern(how)) return MakePattern(*pattern, true);
  if (how == "team") return MakeTeamExplorer();
  absl::string_view file = how;
  RETURN_IF_ERROR(Require(absl::ConsumePrefix(&file, "waypoints:"),
                          "--explore takes circles, rectangles, random, team or waypoints:FILE"));
  ASSIGN_OR_RETURN(std::vector<Point> waypoints, ReadWaypoints(std::string(file)));
  return FollowWaypoints(std::move(waypoints));
}

}  // namespace koalition
