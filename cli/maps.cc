#include <string>

#include "absl/strings/str_format.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/target.h"
#include "common/api/landmark_calls.h"
#include "common/base/text.h"

namespace koalition {

namespace {

struct Flags {
  Target target;
  std::string file;
};

std::string Summary(const v1::LandmarkMap& map) {
  return Counted(map.landmarks_size(), "landmark") + " and " + Counted(map.edges_size(), "edge");
}

absl::Status Show(const Command& command, Flags& flags) {
  if (flags.file.empty() && !command.json()) flags.file = "map.png";
  v1::GetMapRequest request;
  request.set_picture(!flags.file.empty());
  ASSIGN_OR_RETURN(auto map, flags.target.Call<v1::LandmarkMap>("GetMap", request));
  if (request.picture()) {
    ASSIGN_OR_RETURN(const cv::Mat picture, DecodeImage(map.picture()));
    RETURN_IF_ERROR(WriteImage(flags.file, picture));
  }
  map.clear_picture();
  if (command.json()) return PrintJson(map), absl::OkStatus();
  Table table = {{"LANDMARK", "PLACE", "LAST SEEN BY", "TIME", "POSITION", "FRAME"}};
  for (const v1::Landmark& landmark : map.landmarks()) {
    const v1::Whereabouts& seen = landmark.whereabouts();
    table.push_back({landmark.name(), landmark.place(), landmark.robot(), landmark.time(),
                     seen.has_object() ? absl::StrFormat("%.2f, %.2f", seen.object().x(), seen.object().y()) : "",
                     seen.frame()});
  }
  PrintTable(table);
  return PrintLine("drew " + Summary(map) + " in " + flags.file), absl::OkStatus();
}

absl::Status Export(const Command& command, Flags& flags) {
  ASSIGN_OR_RETURN(const auto map, flags.target.Call<v1::LandmarkMap>("GetMap", v1::GetMapRequest()));
  RETURN_IF_ERROR(WriteFile(flags.file, ToYaml(FromProto(map))));
  return PrintOutcome(command, "wrote " + Summary(map) + " to " + flags.file), absl::OkStatus();
}

absl::Status Import(const Command& command, Flags& flags) {
  ASSIGN_OR_RETURN(const TopologicalMap given, ReadTopologicalMap(flags.file));
  ASSIGN_OR_RETURN(const auto map, flags.target.Call<v1::LandmarkMap>("ImportMap", ToProto(given)));
  return PrintOutcome(command, "the map now has " + Summary(map)), absl::OkStatus();
}

}  // namespace

void AddMapCommands(Command& maps) {
  const auto add = [&](const std::string& name, const char* description, absl::Status (*run)(const Command&, Flags&)) {
    const bool show = name == "show";
    Command& command =
        maps.Add(name, description, "koalition maps " + name + (show ? "" : " map.yaml") + " --data-dir team");
    auto& flags = command.Keep<Flags>();
    show ? command.Option("--picture", "FILE", flags.file, "Where to draw; map.png unless --json")
         : command.Option("FILE", "", flags.file, "YAML", Command::kRequired);
    flags.target.AddTo(command);
    command.Run([&command, &flags, run] { return run(command, flags); });
  };
  add("show", "List where each landmark was last seen, and draw the map", Show);
  add("export", "Write the map to a file", Export);
  add("import", "Replace the map with a file's", Import);
}

}  // namespace koalition
