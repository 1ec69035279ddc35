#include <map>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "cli/commands.h"
#include "cli/keyboard.h"
#include "cli/orders.h"
#include "cli/output.h"
#include "cli/signals.h"
#include "cli/target.h"
#include "common/base/clock.h"
#include "common/base/text.h"

namespace koalition {
namespace {

struct Flags {
  Target target;
  std::string robot;
  std::string destination;
  double speed = 0.2;
};

absl::Status StopOrResume(const Command& command, const Flags& flags, const Client& client, bool stop) {
  v1::OrderRobotsRequest request;
  request.set_robot(Printable(flags.robot));
  stop ? void(request.mutable_order()->mutable_stop()) : void(request.mutable_order()->mutable_resume());
  ASSIGN_OR_RETURN(const auto response, client.Call<v1::OrderRobotsResponse>("OrderRobots", request, 10));
  for (const v1::OrderStatus& status : response.statuses())
    Print(command, status, status.robot() + ": " + status.text());
  if (response.statuses().empty())
    PrintOutcome(command, absl::StrCat("no robot with a base has been in contact",
                                       stop ? "; any that comes will be stopped" : ""));
  return absl::OkStatus();
}

// A terminal tells of no key's release, so each repeat of a held key buys a quarter of a second.
absl::Status Drive(const Command& command, const Flags& flags, const Client& client) {
  CatchStopSignals();
  RETURN_IF_ERROR(Require(flags.speed > 0 && flags.speed <= 0.5, "--speed must be above 0, and at most 0.5"));
  v1::OrderRobotsRequest request;
  request.set_robot(Printable(flags.robot));
  v1::Order::Drive& drive = *request.mutable_order()->mutable_drive();
  const auto send = [&] { return client.Call<v1::OrderRobotsResponse>("OrderRobots", request, 5).status(); };
  RETURN_IF_ERROR(send());
  const Keyboard keyboard;
  PrintOutcome(command, "hold an arrow, or w, a, s or d; q quits");
  for (std::optional<std::string> typed; !StopRequested() && (typed = keyboard.Read(100));) {
    const std::string keys = absl::AsciiStrToLower(
        absl::StrReplaceAll(*typed, {{"\x1b[A", "w"}, {"\x1b[B", "s"}, {"\x1b[C", "d"}, {"\x1b[D", "a"}}));
    if (keys.find('q') != std::string::npos) break;
    if (keys.empty()) continue;
    drive.set_meters_per_second(static_cast<float>(keys.back() == 'w'   ? flags.speed
                                                   : keys.back() == 's' ? -flags.speed
                                                                        : 0));
    drive.set_radians_per_second(keys.back() == 'a' ? 0.8F : keys.back() == 'd' ? -0.8F : 0);
    const double sent = SystemClock().Seconds();
    if (const absl::Status status = send(); !status.ok()) PrintError(status.message());
    if (SystemClock().Seconds() > sent + 0.25) keyboard.Discard();  // Those keys are too old to obey.
  }
  return absl::OkStatus();
}

absl::Status List(const Command& command, const Client& client) {
  ASSIGN_OR_RETURN(const auto team, client.Call<v1::TeamStatus>("GetStatus", v1::GetStatusRequest()));
  Table table = {{"ROBOT", "DOING", "POSE", "FRAME", "BATTERY", "BEHAVIOURS"}};
  for (const v1::NodeStatus& node : team.nodes()) {
    if (!node.has_body()) continue;
    if (command.json()) PrintJson(node);
    const v1::BodyStatus& body = node.body();
    const v1::Pose& pose = body.whereabouts().robot();
    const std::map<std::string, uint32_t> counts(body.behaviours().begin(), body.behaviours().end());
    table.push_back(
        {node.name(), Doing(node), absl::StrFormat("%.2f, %.2f, %.0f", pose.x(), pose.y(), pose.heading_degrees()),
         body.whereabouts().frame(), body.has_battery_volts() ? absl::StrFormat("%.1f V", body.battery_volts()) : "",
         absl::StrJoin(counts, ", ", absl::PairFormatter(" "))});
  }
  if (!command.json()) PrintTable(table);
  return absl::OkStatus();
}

}  // namespace

void AddRobotCommands(Command& robots) {
  const auto add = [&](const char* name, const char* description, const char* arguments,
                       auto run) -> std::pair<Command&, Flags&> {
    Command& command =
        robots.Add(name, description, absl::StrCat("koalition robots ", name, arguments, " --server localhost:7421"));
    auto& flags = command.Keep<Flags>();
    flags.target.AddServerTo(command);
    command.Run([&command, &flags, run] {
      return flags.target.With([&](const Client& client) { return run(command, flags, client); });
    });
    return {command, flags};
  };
  add("list", "Tell what each robot with a base is doing, and where", "",
      [](const Command& command, const Flags&, const Client& client) { return List(command, client); });
  for (const bool stop : {true, false}) {
    const auto [command, flags] =
        add(stop ? "stop" : "resume",
            stop ? "Stop robots until `robots resume`, across restarts" : "Let stopped robots move again", " ada",
            [stop](const Command& command, const Flags& flags, const Client& client) {
              return StopOrResume(command, flags, client, stop);
            });
    command.Option("ROBOT", "", flags.robot, "All of them, unless one is named");
  }
  Command& go = robots.Add("goto", "Send a robot to a landmark, an object or a place; an interrupt cancels it",
                           "koalition robots goto ada exit --server localhost:7421");
  auto& going = go.Keep<Flags>();
  go.Option("ROBOT", "", going.robot, "Its name", Command::kRequired);
  go.Option("TARGET", "", going.destination, "The name of a landmark, a concept or a place", Command::kRequired);
  going.target.AddServerTo(go);
  go.Run([&] {
    v1::Order order;
    order.mutable_go_to()->set_target(Printable(going.destination));
    return FollowOrder(go, going.target, going.robot, order);
  });

  const auto [command, flags] = add("drive", "Steer a robot from the keyboard, while a key is held", " ada", Drive);
  command.Option("ROBOT", "", flags.robot, "Its name", Command::kRequired);
  command.Option("--speed", "M/S", flags.speed, "Forwards and backwards");
}

}  // namespace koalition
