#include "team/demo.h"

#include "absl/strings/str_format.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/target.h"
#include "common/vision/image_io.h"

namespace koalition {
namespace {

struct Flags {
  NodeFlags node;
  uint32_t seed = 1;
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
  return absl::OkStatus();
}

}  // namespace

void AddDemo(Command& program) {
  Command& command = program.Add("demo", "Watch three robots explore a simulated building and learn its objects",
                                 "koalition demo --seed 7 --data-dir team");
  auto& flags = command.Keep<Flags>();
  command.Option("--seed", "N", flags.seed, "Chooses the building, the objects and the cameras");
  command.Option("--picture", "FILE", flags.picture, "Where to draw the map and the concepts");
  flags.node.AddTo(command, Command::kOptional);
  command.Run([&] { return Demo(command, flags); });
}

}  // namespace koalition
