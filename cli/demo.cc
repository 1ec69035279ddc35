#include "team/demo.h"

#include "absl/strings/str_format.h"
#include "cli/commands.h"
#include "cli/http_flags.h"
#include "cli/output.h"
#include "cli/signals.h"
#include "cli/target.h"
#include "common/vision/image_io.h"

namespace koalition {
namespace {

struct Flags {
  NodeFlags node;
  uint32_t seed = 1;
  HttpFlags http;
  bool serve = false;
  std::string picture = "koalition-demo.jpg";
};

absl::Status Demo(const Command& command, Flags& flags) {
  ASSIGN_OR_RETURN(auto node, flags.node.Open(v1::COORDINATOR));
  if (!command.json()) PrintLine("Three robots explore a simulated building. The coordinator's verdicts:");
  const auto on_verdict = [&](const v1::Sighting& sighting, const std::string& id) {
    Print(command, sighting, "  " + VerdictLine(sighting, id));
  };
  ASSIGN_OR_RETURN(const DemoResult result, RunDemo(std::move(node), on_verdict, flags.seed));

  Table table = {{"ROBOT", "ALONE", "WITH THE TEAM"}};
  for (const v1::RobotAccuracy& accuracy : result.accuracies) {
    if (command.json()) PrintJson(accuracy);
    table.push_back(
        {accuracy.robot(), absl::StrFormat("%.1f%%", accuracy.alone()), absl::StrFormat("%.1f%%", accuracy.team())});
  }
  if (!command.json()) {
    PrintLine("");
    PrintLine("Pictures from another camera, from all sides, that each robot names rightly:");
    PrintTable(table);
    PrintLine("");
  }
  RETURN_IF_ERROR(WriteImage(flags.picture, result.picture));
  PrintOutcome(command, absl::StrCat(result.counts.objects(), " objects became ", result.concepts, " concepts; see ",
                                     flags.picture));
  if (!flags.serve) return absl::OkStatus();

  CatchStopSignals();
  ASSIGN_OR_RETURN(node, flags.node.Open(v1::COORDINATOR));
  ASSIGN_OR_RETURN(const auto coordinator, Coordinator::Start(std::move(node), {.data_folder = flags.node.data_dir,
                                                                                .listen = {"127.0.0.1", 0}}));
  if (flags.http.address.empty()) flags.http.address = "127.0.0.1:0";
  ASSIGN_OR_RETURN(const auto http, flags.http.Start(command, coordinator->node(), coordinator->api()));
  while (!StopRequested()) SleepSeconds(0.1);
  return absl::OkStatus();
}

}  // namespace

void AddDemo(Command& program) {
  Command& command = program.Add("demo", "Watch three robots explore a simulated building and learn its objects",
                                 "koalition demo --seed 7 --data-dir team");
  auto& flags = command.Keep<Flags>();
  command.Option("--seed", "N", flags.seed, "Chooses the building, the objects and the cameras");
  command.Option("--picture", "FILE", flags.picture, "Where to draw the map and the concepts");
  command.Flag("--serve", flags.serve, "Then serve the dashboard, until interrupted");
  flags.http.AddTo(command);
  flags.node.AddTo(command, Command::kOptional);
  command.Run([&] { return Demo(command, flags); });
}

}  // namespace koalition
