#include "absl/strings/ascii.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/target.h"
#include "common/base/log.h"
#include "common/base/text.h"
#include "team/local_team.h"

namespace koalition {
namespace {

struct Flags {
  NodeFlags node;
  std::vector<std::string> recordings;
  std::string annotate;
  std::string topic;
  double fps = kDefaultFramesPerSecond;
};

std::string RobotName(const std::string& recording) {
  std::error_code error;
  const Path path = (std::filesystem::absolute(recording, error) / "").lexically_normal().parent_path();
  const std::string name = std::filesystem::is_directory(path, error) ? path.filename() : path.stem();
  // A folder's name may be too long, or in another encoding.
  const std::string cleaned(absl::StripAsciiWhitespace(Printable(name.substr(0, 90))));
  return cleaned.empty() ? "robot" : cleaned;
}

absl::StatusOr<std::vector<LocalTeam::Robot>> Robots(const Flags& flags) {
  constexpr size_t kMaxRecordings = 200;
  RETURN_IF_ERROR(
      Require(flags.recordings.size() <= kMaxRecordings, "give at most ", kMaxRecordings, " recordings at once"));
  std::vector<LocalTeam::Robot> robots;
  std::map<std::string, int> uses;
  for (const std::string& recording : flags.recordings) {
    LocalTeam::Robot& robot = robots.emplace_back(LocalTeam::Robot{RobotName(recording)});
    if (const int use = ++uses[robot.name]; use > 1) absl::StrAppend(&robot.name, "-", use);
    ASSIGN_OR_RETURN(robot.source, OpenSource(recording, flags.fps, flags.topic));
    if (flags.annotate.empty()) continue;
    const Path target =
        flags.recordings.size() > 1 ? Annotator::ForRobot(flags.annotate, robot.name) : Path(flags.annotate);
    for (const std::string& source : flags.recordings) RETURN_IF_ERROR(Annotator::CheckSpares(target, source));
    robot.annotator = std::make_unique<Annotator>(target, flags.fps);
  }
  return robots;
}

absl::Status Learn(const Command& command, Flags& flags) {
  ASSIGN_OR_RETURN(auto robots, Robots(flags));
  ASSIGN_OR_RETURN(auto node, flags.node.Open(v1::COORDINATOR));
  const size_t before = node->library()->concepts.size();
  CoordinatorOptions options;
  options.on_verdict = [](const v1::Sighting& sighting, const std::string& id) {
    Log(LogLevel::kInfo, VerdictLine(sighting, id));
  };
  ASSIGN_OR_RETURN(const auto team, LocalTeam::Start(std::move(node), options, std::move(robots)));
  RETURN_IF_ERROR(team->Agree());
  Progress progress("frames");
  const absl::Status watched = team->Watch([&](int64_t done, int64_t total) { progress.Show(done, total); });
  RETURN_IF_ERROR(team->Agree());
  RETURN_IF_ERROR(watched);
  progress.Clear();

  size_t faults = 0;
  for (const std::unique_ptr<Agent>& agent : team->agents()) {
    const v1::NodeStatus status = agent->Status();
    faults += status.camera_faults();
    if (!status.rejections().empty())
      PrintOutcome(command, absl::StrCat(status.name(), " rejected: ", Rejections(status)));
  }
  const size_t after = team->coordinator().node().library()->concepts.size();
  PrintOutcome(command, absl::StrCat("the team knows ", Counted(after, "concept"), "; it knew ", before));
  return SkippedInput(faults, "frame");
}

}  // namespace

void AddLearn(Command& program) {
  Command& command = program.Add("learn", "Learn from recordings, with one agent for each and a coordinator",
                                 "koalition learn --data-dir team recordings/ada recordings/ben.mp4");
  auto& flags = command.Keep<Flags>();
  command.Option("RECORDING", "", flags.recordings, "Videos, or folders of frames", Command::kRequired);
  flags.node.AddTo(command);
  command.Option("--topic", "TOPIC", flags.topic, "Of bags that have several of images");
  command.Option("--fps", "RATE", flags.fps, "The frame rate of a folder, and of an annotated video");
  command.Option("--annotate", "OUT", flags.annotate, "Write annotated frames to a folder, an .mp4 or an .avi");
  command.Run([&] { return Learn(command, flags); });
}

}  // namespace koalition
