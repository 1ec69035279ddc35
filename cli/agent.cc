#include "robot_agent/agent.h"

#include "absl/strings/str_split.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/signals.h"
#include "cli/target.h"
#include "common/api/detections.h"
#include "common/base/text.h"
#include "team/demo.h"

namespace koalition {
namespace {

struct Flags {
  NodeFlags node;
  std::string name;
  std::string source;
  std::string server;
  std::string listen;
  std::vector<std::string> peers;
  std::string share = "online";
  std::string annotate;
  double fps = kDefaultFramesPerSecond;
  bool exit_when_synced = false;
};

absl::StatusOr<AgentOptions> ToOptions(const Flags& flags) {
  AgentOptions options{.data_folder = flags.node.data_dir};
  if (!flags.server.empty()) {
    ASSIGN_OR_RETURN(options.server, Address::Parse(flags.server));
  }
  if (!flags.listen.empty()) {
    ASSIGN_OR_RETURN(options.listen, Address::Parse(flags.listen));
  }
  for (const std::string& list : flags.peers) {
    for (const absl::string_view peer : absl::StrSplit(list, absl::ByAnyChar(", "), absl::SkipEmpty())) {
      ASSIGN_OR_RETURN(options.peers.emplace_back(), Address::Parse(peer));
    }
  }
  return options;
}

absl::StatusOr<std::unique_ptr<FrameSource>> Source(const Flags& flags) {
  for (size_t robot = 0; robot < kDemoRobots.size(); ++robot) {
    if (flags.source == absl::StrCat("demo:", kDemoRobots[robot])) return DemoSource(1, robot);
  }
  return OpenSource(flags.source, flags.fps);
}

absl::Status Watch(const Command& command, const Flags& flags, Agent& agent, FrameSource& source) {
  Progress progress("frames");
  Annotator annotator(flags.annotate, flags.fps);
  WatchOptions options{.annotator = flags.annotate.empty() ? nullptr : &annotator};
  options.on_recognized = [&](const v1::RecognizedObject& object) {
    progress.Clear();
    Print(command, object, absl::StrCat("frame ", object.frame(), ": ", ToLabel(object.detection()).text));
  };
  options.go_on = [&](int64_t frames) {
    if (flags.source.starts_with("demo:")) SleepSeconds(1 / flags.fps);  // It stands in for a camera.
    if (source.length() > 0) progress.Show(frames, source.length());
    return !StopRequested();
  };
  return agent.Watch(source, options);
}

absl::Status RunAgent(const Command& command, Flags& flags) {
  CatchStopSignals();
  RETURN_IF_ERROR(Require(!flags.name.empty() || !flags.node.certs.empty(), "--name is required; see --help"));
  ASSIGN_OR_RETURN(const AgentOptions options, ToOptions(flags));
  RETURN_IF_ERROR(Annotator::CheckSpares(flags.annotate, flags.source));
  ASSIGN_OR_RETURN(const auto source, Source(flags));
  ASSIGN_OR_RETURN(auto node, flags.node.Open(v1::ROBOT, flags.name));
  ASSIGN_OR_RETURN(const auto agent, Agent::Start(std::move(node), options));
  if (options.listen) PrintOutcome(command, "listening on " + agent->address().ToString());
  if (flags.share == "online") agent->Share();
  RETURN_IF_ERROR(Watch(command, flags, *agent, *source));
  if (!StopRequested()) agent->Share();
  bool synced = false;
  while (!synced && !StopRequested()) {
    if (flags.exit_when_synced) {
      RETURN_IF_ERROR(Require(agent->unwritten() == 0, agent->node().storage_fault()));
      ASSIGN_OR_RETURN(synced, agent->IsSynced());
    }
    SleepSeconds(flags.exit_when_synced ? 0.01 : 0.1);
  }
  RETURN_IF_ERROR(Require(agent->unwritten() == 0, "lost ", Counted(agent->unwritten(), "sighting"), ": ",
                          agent->node().storage_fault()));
  return synced ? SkippedInput(agent->Status().camera_faults(), "frame") : absl::OkStatus();
}

}  // namespace

void AddAgent(Command& program) {
  Command& command =
      program.Add("agent", "Run one robot: learn, share and recognise",
                  "koalition agent --name ada --data-dir ada --source /dev/video0 --server localhost:7421");
  auto& flags = command.Keep<Flags>();
  command.Option("--name", "NAME", flags.name, "The robot's name (required, unless --certs gives it)");
  command.Option("--source", "SOURCE", flags.source,
                 "/dev/videoN, rtsp://..., - for MJPEG on standard input, a video, or a folder", Command::kRequired);
  flags.node.AddTo(command);
  command.Option("--server", "HOST:PORT", flags.server, "The coordinator; the agent also works without one");
  command.Option("--listen", "HOST:PORT", flags.listen, "Serve peers and queries here");
  command.Option("--peer", "HOST:PORT", flags.peers, "Also sync with these agents");
  flags.node.AddCertificates(command);
  command.Choice("--share", {"online", "offline"}, flags.share, "Share at once, or when the source has ended");
  command.Flag("--exit-when-synced", flags.exit_when_synced,
               "Exit when the source has ended and all is shared and judged");
  command.Option("--fps", "RATE", flags.fps, "The frame rate of a folder, and of an annotated video");
  command.Option("--annotate", "OUT", flags.annotate, "Write annotated frames to a folder, an .mp4 or an .avi");
  command.Run([&] { return RunAgent(command, flags); });
}

}  // namespace koalition
