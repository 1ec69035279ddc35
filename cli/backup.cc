#include "cli/commands.h"
#include "cli/output.h"
#include "cli/target.h"
#include "common/base/text.h"
#include "common/journal/data_folder.h"
#include "common/knowledge/node.h"

namespace koalition {
namespace {

struct Flags {
  std::string data_dir;
  std::string backup;
};

absl::Status Verify(const Command& command, const std::string& folder) {
  NodeFlags flags;
  flags.data_dir = folder;
  ASSIGN_OR_RETURN(const std::unique_ptr<Node> node, flags.Open(v1::ROLE_UNSPECIFIED));
  const absl::StatusOr<uint64_t> records = node->Verify();
  RETURN_IF_ERROR(About(folder + " is damaged", records.status()));
  PrintOutcome(command, absl::StrCat(folder, " is whole: ", Counted(*records, "record"), ", ",
                                     Counted(node->library()->concepts.size(), "concept")));
  return absl::OkStatus();
}

absl::Status Copy(const Command& command, const std::string& from, const std::string& to) {
  RETURN_IF_ERROR(CopyDataFolder(from, to));
  return Verify(command, to);
}

Flags& AddFlags(Command& command, const char* backup_help, const char* folder_help) {
  auto& flags = command.Keep<Flags>();
  if (backup_help != nullptr) command.Option("BACKUP", "", flags.backup, backup_help, Command::kRequired);
  command.Option("--data-dir", "DIR", flags.data_dir, folder_help, Command::kRequired);
  return flags;
}

}  // namespace

void AddBackupCommands(Command& program) {
  Command& backup = program.Add("backup", "Copy a data folder, even while its node runs, and verify the copy",
                                "koalition backup --data-dir team backups/monday");
  Flags& saved = AddFlags(backup, "A new folder for the copy", "The data folder to copy");
  backup.Run([&] { return Copy(backup, saved.data_dir, saved.backup); });

  Command& restore = program.Add("restore", "Make a new data folder from a backup, and verify it",
                                 "koalition restore --data-dir team backups/monday");
  Flags& restored = AddFlags(restore, "A folder made by `backup`", "A new or empty folder");
  restore.Run([&] { return Copy(restore, restored.backup, restored.data_dir); });

  Command& verify = program.Add("verify", "Check every record, signature and picture of a data folder or a backup",
                                "koalition verify --data-dir backups/monday");
  Flags& verified = AddFlags(verify, nullptr, "The folder, which no node may be using");
  verify.Run([&] { return Verify(verify, verified.data_dir); });
}

}  // namespace koalition
