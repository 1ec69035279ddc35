#include <string>
#include <utility>

#include "absl/strings/str_format.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/signals.h"
#include "cli/target.h"
#include "common/base/log.h"
#include "common/base/text.h"
#include "common/vision/image_io.h"
#include "team/overview.h"
#include "team/scorer.h"

namespace koalition {
namespace {

struct Flags {
  NodeFlags node;
  SimulationOptions options;
  uint32_t seed = 1;
  std::string map;
  std::string photographs;
  std::string annotate;
  double seconds = 1800;
  bool no_depth = false;
};

void PrintResult(const Command& command, const v1::SimulationResult& result) {
  if (command.json()) return PrintJson(result);
  PrintLine(absl::StrFormat("after %.0f s, the team has learned %d of %s, with %.2f concepts for each",
                            result.seconds(), result.learned(), Counted(result.objects(), "object"),
                            result.concepts_per_object()));
  PrintLine(absl::StrCat(Counted(result.junk(), "junk concept"), ", ", Counted(result.collisions(), "collision"), ", ",
                         result.settled_rightly(), " of ", Counted(result.confusions(), "confusion"),
                         " settled rightly and ", result.settled_wrongly(), " wrongly"));
}

absl::Status Simulate(const Command& command, Flags& flags) {
  constexpr double kVideoSpeedUp = 4;
  CatchStopSignals();
  RETURN_IF_ERROR(Require(flags.seconds >= 1 && flags.seconds <= 86'400, "--seconds must be from 1 to 86400"));
  WorldOptions& world = flags.options.world;
  world.seed = flags.seed;
  world.map = flags.map;
  world.photographs = flags.photographs;
  world.depth = !flags.no_depth;
  flags.options.on_verdict = [](const v1::Sighting& sighting, const std::string& id) {
    Log(LogLevel::kInfo, VerdictLine(sighting, id));
  };
  ASSIGN_OR_RETURN(auto node, flags.node.Open(v1::COORDINATOR));
  RETURN_IF_ERROR(Scorer::CheckEmpty(*node));
  ASSIGN_OR_RETURN(const auto simulation, Simulation::Start(std::move(node), flags.options));
  Scorer scorer(*simulation);
  Annotator annotator(flags.annotate, kVideoSpeedUp / Simulation::kFrameSeconds);
  Progress progress("simulated seconds");
  for (int64_t step = 0, last = 0; last == 0; ++step) {
    last =
        simulation->Finished() || simulation->seconds() + Simulation::kFrameSeconds > flags.seconds || StopRequested()
            ? 1
            : 0;
    const bool draw = !flags.annotate.empty() && (last != 0 || !HasImageExtension(flags.annotate));
    RETURN_IF_ERROR(simulation->Step(draw));
    if (last != 0) RETURN_IF_ERROR(simulation->Flush());
    RETURN_IF_ERROR(scorer.Watch());
    if (draw)
      RETURN_IF_ERROR(annotator.Write(DrawOverview(*simulation, scorer.learned()), absl::StrFormat("%06d", step)));
    progress.Show(static_cast<int64_t>(simulation->seconds()), 0);
  }
  progress.Clear();
  ASSIGN_OR_RETURN(const v1::SimulationResult result, scorer.Result());
  PrintResult(command, result);
  return annotator.Finish();
}

}  // namespace

void AddSimulate(Command& program) {
  Command& command = program.Add("simulate", "Run a team in a simulated building, faster than real time, and score it",
                                 "koalition simulate --seed 7 --robots 3 --objects 20 --annotate run.mp4");
  auto& flags = command.Keep<Flags>();
  WorldOptions& world = flags.options.world;
  command.Option("--seed", "N", flags.seed, "Chooses the building, the objects and the robots' errors");
  command.Option("--robots", "N", world.robots, "From 1 to 8");
  command.Option("--objects", "N", world.objects, "How many stand in the building");
  command.Option("--posters", "N", world.posters,
                 "How many hang on the walls; the team gets them as landmarks, and maps them");
  command.Option("--explore", "HOW", flags.options.explore, "circles, rectangles, random, team or waypoints:FILE");
  command.Option("--seconds", "TIME", flags.seconds, "Of simulated time, at most");
  command.Option("--map", "FILE", flags.map, "A ROS map's YAML, in place of a drawn building");
  command.Option("--photographs", "DIR", flags.photographs,
                 "A folder of turntable pictures for each object, in place of drawn ones");
  command.Option("--slip", "SHARE", world.slip, "The largest steady error of odometry");
  command.Option("--tilt-error", "DEGREES", world.tilt_error_degrees,
                 "How far each camera is from the tilt that its agent is told");
  command.Flag("--no-depth", flags.no_depth, "Give the robots colour cameras only");
  command.Option("--annotate", "OUT", flags.annotate,
                 "Draw the map and the cameras: a video, a folder, or one picture of the end");
  flags.node.AddTo(command, Command::kOptional);
  command.Run([&] { return Simulate(command, flags); });
}

}  // namespace koalition
