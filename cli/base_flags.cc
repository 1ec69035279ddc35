#include "cli/base_flags.h"

#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "common/base/text.h"
#include "robot_agent/driving/exploration.h"

namespace koalition {

void BaseFlags::AddTo(Command& command, Command::Need need) {
  command.Option("--base", "BASE", base_,
                 "koala:PORT, koala25:PORT, create:PORT, create2:PORT, grpc:HOST:PORT, or sim:SEED or sim:MAP.yaml",
                 need);
  command.Option("--baud", "RATE", options_.baud, "Of the serial line, if not the model's usual one");
  command.Option("--wheel-scale", "MM", options_.pulse_millimeters,
                 "How far a wheel rolls for each encoder pulse, if not the usual");
  command.Option("--track", "METERS", options_.track_meters, "Between the wheels, if not the usual");
  command.Option("--sensor-order", "NAMES", options_.sensor_order,
                 "The proximity sensors as they come on the wire, such as R0,R1,...");
  command.Option("--low-battery", "VOLTS", options_.low_battery_volts, "Under this the robot stops; 11 for a Koala");
}

absl::StatusOr<LiveRobot> BaseFlags::Open(std::shared_ptr<const Credentials> credentials, const std::string& robot,
                                          std::optional<Pose> start) const {
  if (simulated()) return OpenLiveRobot(base_.substr(4), robot, start);
  return LiveRobot{[*this, credentials] { return OpenBase(base_, options_, credentials.get()); }};
}

void DrivingFlags::AddTo(Command& command) {
  command_ = &command;
  command.Option("--explore", "HOW", explore_,
                 "circles, rectangles, random, team or waypoints:FILE; without it the robot waits for orders");
  command.Option("--start-pose", "X,Y,DEGREES", start_pose_,
                 "Where the robot stands now, in metres, in the team's frame of reference");
  command.Option("--frame", "NAME", frame_, "That frame's name; robots on other floors need other names");
  command.Option("--max-speed", "M/S", limits_.meters_per_second, "The robot never goes faster");
  command.Option("--radius", "METERS", limits_.radius_meters, "Of a circle that holds the robot");
  command.Option("--contact-timeout", "SECONDS", contact_seconds_,
                 "Out of the --server's reach for so long, it stops exploring");
  command.Option("--camera-fov", "DEGREES", field_of_view_, "The camera's horizontal field of view");
  command.Option("--camera-calibration", "FILE", calibration_, "A ROS calibration file, in place of --camera-fov");
  command.Option("--camera-height", "METERS", height_, "Above the floor");
  command.Option("--camera-tilt", "DEGREES", tilt_, "Downwards; 0 is level");
}

absl::StatusOr<std::optional<Camera>> DrivingFlags::ToCamera() const {
  const auto given = [&](const char* name) { return command_->SourceOf(name) != Command::Source::kDefault; };
  const int count = (given("--camera-fov") || !calibration_.empty() ? 1 : 0) + (given("--camera-height") ? 1 : 0) +
                    (given("--camera-tilt") ? 1 : 0);
  if (count == 0) return std::nullopt;
  RETURN_IF_ERROR(
      Require(count == 3 && given("--camera-fov") == calibration_.empty(),
              "positions need --camera-height, --camera-tilt, and one of --camera-fov and --camera-calibration"));
  ASSIGN_OR_RETURN(Camera camera, calibration_.empty() ? Camera::FromFieldOfView(field_of_view_)
                                                       : Camera::FromRosCalibration(calibration_));
  RETURN_IF_ERROR(camera.Mount(height_, tilt_));
  return camera;
}

absl::StatusOr<PilotOptions> DrivingFlags::ToOptions(bool has_server) const {
  RETURN_IF_ERROR(Require(limits_.meters_per_second >= 0.02 && limits_.meters_per_second <= 0.5,
                          "--max-speed must be from 0.02 to 0.5"));
  RETURN_IF_ERROR(
      Require(limits_.radius_meters >= 0.03 && limits_.radius_meters <= 0.5, "--radius must be from 0.03 to 0.5"));
  RETURN_IF_ERROR(
      Require(contact_seconds_ >= 3 && contact_seconds_ <= 3600, "--contact-timeout must be from 3 to 3600"));
  RETURN_IF_ERROR(About("--frame", CheckName(frame_)));
  PilotOptions options{.limits = limits_, .contact_seconds = has_server ? contact_seconds_ : 0};
  ASSIGN_OR_RETURN(options.camera, ToCamera());
  if (explores()) {
    ASSIGN_OR_RETURN(options.exploration, MakeExploration(explore_));
  }
  if (start_pose_.empty()) return options;
  const std::vector<std::string> parts = absl::StrSplit(start_pose_, absl::ByAnyChar(", "), absl::SkipEmpty());
  Pose& pose = options.start.robot;
  RETURN_IF_ERROR(Require(parts.size() == 3 && absl::SimpleAtod(parts[0], &pose.at.x) &&
                              absl::SimpleAtod(parts[1], &pose.at.y) && absl::SimpleAtod(parts[2], &pose.heading) &&
                              IsSound(pose.at) && std::isfinite(pose.heading),
                          "--start-pose must be X,Y,DEGREES, such as 1.5,0,90"));
  pose.heading = Wrapped(Radians(pose.heading));
  options.start.frame = frame_;
  return options;
}

}  // namespace koalition
