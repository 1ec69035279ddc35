#include "robot_agent/agent.h"

#include "absl/strings/escaping.h"
#include "absl/strings/str_split.h"
#include "cli/base_flags.h"
#include "cli/commands.h"
#include "cli/http_flags.h"
#include "cli/output.h"
#include "cli/signals.h"
#include "cli/target.h"
#include "common/api/detections.h"
#include "common/base/log.h"
#include "common/base/text.h"
#include "robot_agent/live_source.h"
#include "robot_agent/start_mark.h"

namespace koalition {
namespace {

struct Flags {
  NodeFlags node;
  HttpFlags http;
  BaseFlags base;
  DrivingFlags driving;
  std::string name;
  std::string source;
  std::string topic;
  std::vector<std::string> servers;
  std::string listen;
  std::vector<std::string> peers;
  std::string share = "online";
  std::string annotate;
  double fps = kDefaultFramesPerSecond;
  bool exit_when_synced = false;
};

absl::StatusOr<AgentOptions> ToOptions(const Flags& flags) {
  AgentOptions options{.data_folder = flags.node.data_dir};
  ASSIGN_OR_RETURN(options.servers, Address::ParseAll(flags.servers));
  if (!flags.listen.empty()) {
    ASSIGN_OR_RETURN(options.listen, Address::Parse(flags.listen));
  }
  ASSIGN_OR_RETURN(options.peers, Address::ParseAll(flags.peers));
  return options;
}

// Adds the base to the options, and returns its camera if it comes with one.
absl::StatusOr<std::unique_ptr<FrameSource>> AddBase(const Flags& flags, Node& node, AgentOptions& options) {
  ASSIGN_OR_RETURN(PilotOptions driving, flags.driving.ToOptions(!options.servers.empty()));
  Whereabouts& start = driving.start;
  const std::string& name = node.author().name;
  ASSIGN_OR_RETURN(LiveRobot robot, flags.base.Open(node.author().credentials, name,
                                                    start.frame.empty() ? std::nullopt : std::optional(start.robot)));
  if (flags.base.simulated()) {
    start = {flags.driving.frame(), robot.start};
    if (!driving.camera) driving.camera = World::NominalCamera();
  }
  const std::string run = SystemRandom().Bytes(4);
  start.run = DecodeNumber(run);
  if (start.frame.empty()) start.frame = "run " + absl::BytesToHexString(run);
  if (!flags.base.simulated() && !IsAtStart(node)) {
    Log(LogLevel::kWarning,
        "the last run did not end cleanly, so the robot may be anywhere: it ignores --start-pose and waypoints until "
        "it is started again");
    start = {.frame = "run " + absl::BytesToHexString(run), .run = start.run};
    if (flags.driving.follows_waypoints()) driving.exploration.reset();
  }
  options.driving = std::move(driving);
  options.open_base = robot.open_base;
  options.quitting = StopRequested;
  return std::move(robot.camera);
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
    if (source.length() > 0) progress.Show(frames, source.length());
    return !StopRequested();
  };
  return agent.Watch(source, options);
}

absl::Status RunAgent(const Command& command, Flags& flags) {
  CatchStopSignals();
  RETURN_IF_ERROR(Require(!flags.name.empty() || !flags.node.certs.empty(), "--name is required; see --help"));
  RETURN_IF_ERROR(Require(flags.base.given() || !flags.driving.explores(), "--explore needs --base"));
  RETURN_IF_ERROR(Require(flags.source.empty() == flags.base.simulated(),
                          flags.source.empty() ? "--source is required; see --help"
                                               : "a simulated base brings its own camera, so leave out --source"));
  ASSIGN_OR_RETURN(AgentOptions options, ToOptions(flags));
  RETURN_IF_ERROR(Annotator::CheckSpares(flags.annotate, flags.source));
  std::unique_ptr<FrameSource> source;
  if (flags.source == "grpc") {
    RETURN_IF_ERROR(Require(options.listen.has_value(), "--source grpc needs --listen, where the frames come"));
    PushedSource pushed = MakePushedSource();
    source = std::move(pushed.source);
    options.push_frame = std::move(pushed.push);
  } else if (!flags.source.empty()) {
    ASSIGN_OR_RETURN(source, OpenSource(flags.source, flags.fps, flags.topic));
  }
  ASSIGN_OR_RETURN(auto node, flags.node.Open(v1::ROBOT, flags.name));
  if (flags.base.given()) {
    ASSIGN_OR_RETURN(std::unique_ptr<FrameSource> camera, AddBase(flags, *node, options));
    if (camera) source = std::move(camera);
  }
  ASSIGN_OR_RETURN(const auto agent, Agent::Start(std::move(node), options));
  if (flags.base.given()) RETURN_IF_ERROR(MarkStart(agent->node()));
  if (options.listen) PrintOutcome(command, "listening on " + agent->address().ToString());
  ASSIGN_OR_RETURN(const auto http, flags.http.Start(command, agent->node(), agent->api()));
  if (flags.share == "online") agent->Share();
  // Dropping the source frees whoever waits to push a frame.
  RETURN_IF_ERROR(Watch(command, flags, *agent, *std::exchange(source, nullptr)));
  if (!StopRequested()) agent->Share();
  bool synced = false;
  while (!synced && !StopRequested()) {
    if (flags.exit_when_synced) {
      RETURN_IF_ERROR(Require(agent->unwritten() == 0, agent->node().storage_fault()));
      ASSIGN_OR_RETURN(synced, agent->IsSynced());
    }
    SleepSeconds(flags.exit_when_synced ? 0.01 : 0.1);
  }
  if (flags.base.given()) LiftStartMark(agent->node()).IgnoreError();  // A mark that stays errs on the safe side.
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
                 "/dev/videoN, rtsp://..., - for MJPEG on standard input, a video, a folder, a ROS 2 bag, or grpc for "
                 "frames that another program pushes (required, unless the "
                 "base is simulated)");
  command.Option("--topic", "TOPIC", flags.topic, "Of a bag that has several of images");
  flags.node.AddTo(command);
  command.Option("--server", "HOST:PORT", flags.servers,
                 "The coordinator's servers, or auto to find it by mDNS; the agent also works without one");
  command.Option("--listen", "HOST:PORT", flags.listen, "Serve peers and queries here");
  command.Option("--peer", "HOST:PORT", flags.peers, "Also sync with these agents");
  flags.http.AddTo(command);
  flags.node.AddCertificates(command);
  command.Choice("--share", {"online", "offline"}, flags.share, "Share at once, or when the source has ended");
  command.Flag("--exit-when-synced", flags.exit_when_synced,
               "Exit when the source has ended and all is shared and judged");
  command.Option("--fps", "RATE", flags.fps, "The frame rate of a folder, and of an annotated video");
  command.Option("--annotate", "OUT", flags.annotate, "Write annotated frames to a folder, an .mp4 or an .avi");
  flags.base.AddTo(command, Command::kOptional);
  flags.driving.AddTo(command);
  command.Run([&] { return RunAgent(command, flags); });
}

}  // namespace koalition
