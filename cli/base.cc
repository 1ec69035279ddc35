#include <memory>
#include <string>

#include "absl/strings/str_format.h"
#include "cli/base_flags.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/signals.h"
#include "cli/target.h"
#include "common/base/worker.h"
#include "robot_agent/bases/remote_base.h"

namespace koalition {
namespace {

struct Flags {
  BaseFlags base;
  NodeFlags node;
  double seconds = 0;
  bool turn_wheels = false;
};

absl::StatusOr<std::unique_ptr<Base>> Open(const Flags& flags) {
  ASSIGN_OR_RETURN(const auto credentials, flags.node.LoadCredentials());
  ASSIGN_OR_RETURN(const LiveRobot robot, flags.base.Open(credentials));
  return robot.open_base();
}

std::string Describe(const BaseReading& reading) {
  const Pose& pose = reading.odometry;
  std::string line = absl::StrFormat("x %.3f  y %.3f  heading %.0f", pose.at.x, pose.at.y, Degrees(pose.heading));
  if (reading.battery_volts) absl::StrAppendFormat(&line, "  battery %.1f V", *reading.battery_volts);
  absl::StrAppend(&line, reading.battery_low ? " (low)" : "", reading.left_bumper ? "  left bumper" : "",
                  reading.right_bumper ? "  right bumper" : "", reading.hazard.empty() ? "" : "  ", reading.hazard,
                  reading.echoes.empty() ? "  nothing near" : "  near:");
  for (const Echo& echo : reading.echoes)
    absl::StrAppendFormat(&line, " %.0f cm at %.0f deg;", 100 * echo.range_meters, Degrees(echo.sensor.heading));
  return line;
}

// Pivots on the other wheel, and tells whether the encoders agree.
absl::Status TurnWheel(const Command& command, Base& base, const char* wheel, double turn) {
  // A Create enters safe mode a moment after it is first read.
  WaitUntil([&] { return base.Read().value_or(BaseReading()).hazard.empty(); }, 0.5, kControlSeconds);
  ASSIGN_OR_RETURN(const BaseReading before, base.Read());
  BaseReading reading = before;
  for (int step = 0; step < 14 && !StopRequested(); ++step) {
    const Allowed allowed = Restrain(step < 10 ? Velocity{0.05, turn} : Velocity(), reading, Limits());
    RETURN_IF_ERROR(
        Require(allowed.bump == Bump::kNone && !reading.battery_low, "something is in the way, or the battery is low"));
    RETURN_IF_ERROR(Require(reading.hazard.empty(), reading.hazard));
    RETURN_IF_ERROR(base.Drive(allowed.velocity));
    SleepSeconds(kControlSeconds);
    ASSIGN_OR_RETURN(reading, base.Read());
  }
  const Pose step = before.odometry.StepTo(reading.odometry);
  PrintOutcome(
      command,
      absl::StrFormat("the %s wheel turned forwards: by its encoders the robot went %.0f mm and turned %.0f degrees",
                      wheel, 1000 * step.at.x, Degrees(step.heading)));
  return Require(step.at.x > 0 && step.heading * turn > 0, "the encoders do not follow the ", wheel, " wheel");
}

absl::Status Check(const Command& command, const Flags& flags) {
  CatchStopSignals();
  ASSIGN_OR_RETURN(const std::unique_ptr<Base> base, Open(flags));
  if (flags.turn_wheels) {
    absl::Status status = TurnWheel(command, *base, "left", -0.35);
    if (status.ok()) status = TurnWheel(command, *base, "right", 0.35);
    status.Update(base->Drive({}));
    return status;
  }
  const double end = flags.seconds > 0 ? SystemClock().Seconds() + flags.seconds : INFINITY;
  absl::Status status;
  do {
    const absl::StatusOr<BaseReading> reading = base->Read();
    reading.ok() ? Print(command, ToProto(*reading), Describe(*reading)) : PrintError(reading.status().message());
    status = reading.status();
  } while (!WaitUntil(StopRequested, 0.25) && SystemClock().Seconds() < end);
  return status;
}

}  // namespace

void AddBaseCommands(Command& program) {
  Command& group = program.Group("base", "Try a robot's wheels and sensors, with no agent running");
  Command& check =
      group.Add("check", "Print the sensors' values until interrupted", "koalition base check --base koala:/dev/ttyS0");
  auto& flags = check.Keep<Flags>();
  flags.base.AddTo(check, Command::kRequired);
  flags.node.AddCertificates(check);
  check.Option("--seconds", "TIME", flags.seconds, "Stop after so long");
  check.Flag("--turn-wheels", flags.turn_wheels, "Instead, turn each wheel for half a second");
  check.FlagOnly("--turn-wheels");
  check.Run([&] { return Check(check, flags); });

  Command& stop = group.Add("stop", "Stop the wheels, as after an agent and its guard were both killed",
                            "koalition base stop --base koala:/dev/ttyS0");
  auto& stopping = stop.Keep<Flags>();
  stopping.base.AddTo(stop, Command::kRequired);
  stopping.node.AddCertificates(stop);
  stop.Run([&] {
    ASSIGN_OR_RETURN(const std::unique_ptr<Base> base, Open(stopping));
    RETURN_IF_ERROR(base->Drive({}));
    return PrintOutcome(stop, "stopped"), absl::OkStatus();
  });
}

}  // namespace koalition
