#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/target.h"
#include "common/base/text.h"

namespace koalition {
namespace {

std::string Contact(const v1::NodeStatus& node) {
  if (node.connected()) return "now";
  return node.has_last_contact_seconds() ? absl::StrFormat("%.0f s ago", node.last_contact_seconds())
                                         : "not in this run";
}

void PrintStatus(const v1::TeamStatus& team) {
  Table table = {
      {"NODE", "ROLE", "RELEASE", "CONTACT", "WAITING", "FRAMES/S", "CAMERA FAULTS", "FREE DISK", "ADDRESS"}};
  std::vector<std::string> notes;
  for (const v1::NodeStatus& node : team.nodes()) {
    std::vector<std::string>& row =
        table.emplace_back(std::vector{node.name(), RoleName(node.role()), node.release(), Contact(node)});
    const bool reported = node.free_disk_megabytes() > 0 || !node.storage_fault().empty();
    const bool robot = node.role() == v1::ROBOT;
    if (reported) {
      row.insert(row.end(),
                 {absl::StrCat(node.records_waiting()), robot ? absl::StrFormat("%.1f", node.frames_per_second()) : "",
                  robot ? absl::StrCat(node.camera_faults()) : "",
                  absl::StrFormat("%.1f GB", node.free_disk_megabytes() / 1000.0), node.address()});
    }
    const auto note = [&](bool applies, const std::string& text) {
      if (applies) notes.push_back(absl::StrCat(node.name(), ": ", text));
    };
    note(node.leads() && !reported, "it judges and trains");  // It has a database, and no disk of its own.
    note(node.has_body(), Doing(node));
    note(node.place_model() > 0, absl::StrCat(node.place().empty() ? "unsure of its place" : "in " + node.place(),
                                              ", by place model ", node.place_model()));
    note(!node.landmarks().empty(), "sees " + absl::StrJoin(node.landmarks(), ", "));
    note(node.duplicate_name(), "another running robot has this name; give each its own");
    note(!node.storage_fault().empty(), "cannot store anything new: " + node.storage_fault());
    note(!node.camera_fault().empty(), "camera: " + node.camera_fault());
    note(node.records_skipped() > 0, "skipped " + Counted(node.records_skipped(), "invalid record"));
    note(!node.rejections().empty(), "rejected: " + Rejections(node));
  }
  PrintTable(table);
  for (const std::string& note : notes) PrintLine(note);
  PrintLine(absl::StrCat(Counted(team.concepts(), "concept"), ", ", Counted(team.unjudged_sightings(), "sighting"),
                         " not yet judged, profile ", team.profile()));
}

}  // namespace

void AddStatus(Command& program) {
  Command& command = program.Add("status", "Tell how each node is doing", "koalition status --server localhost:7421");
  auto& target = command.Keep<Target>();
  target.AddTo(command);
  command.Run([&] {
    return target.With([&](const Client& client) {
      ASSIGN_OR_RETURN(const auto team, client.Call<v1::TeamStatus>("GetStatus", v1::GetStatusRequest()));
      command.json() ? PrintJson(team) : PrintStatus(team);
      return absl::OkStatus();
    });
  });
}

}  // namespace koalition
