#include "common/api/robot_calls.h"

#include "common/api/listing.h"
#include "common/base/worker.h"

namespace koalition {

absl::Status NoSuchRobot(const std::string& name) {
  return absl::NotFoundError(absl::StrCat("no robot called '", name, "' has been in contact; see `koalition status`"));
}

absl::StatusOr<v1::ListRobotsResponse> ListRobots(const v1::TeamStatus& team, const v1::ListRobotsRequest& request) {
  ASSIGN_OR_RETURN(const Listing listing, Listing::Of(request));
  v1::ListRobotsResponse response;
  for (const v1::NodeStatus& node : team.nodes()) {
    if (node.role() == v1::ROBOT && listing.HasName(node.name()) && listing.HasPlace(node.place()))
      *response.add_robots() = node;
  }
  // Two running robots may share a name.
  response.set_next_page_token(listing.KeepPage(*response.mutable_robots(), [](const v1::NodeStatus& node) {
    return node.name() + '\0' + (node.duplicate_name() ? node.address() : "");
  }));
  return response;
}

absl::StatusOr<v1::NodeStatus> GetRobot(const v1::TeamStatus& team, const v1::GetRobotRequest& request) {
  for (const v1::NodeStatus& node : team.nodes()) {
    if (node.role() == v1::ROBOT && node.name() == request.name()) return node;
  }
  return NoSuchRobot(request.name());
}

absl::StatusOr<v1::LiveFrame> AwaitFrame(const std::string& robot, const std::function<std::string()>& want) {
  v1::LiveFrame frame;
  if (WaitUntil([&] { return frame.set_picture(want()), !frame.picture().empty(); }, 4, 0.02)) return frame;
  return absl::UnavailableError(absl::StrCat("no frame has come from ", robot));
}

}  // namespace koalition
