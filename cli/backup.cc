#include "cli/commands.h"
#include "cli/output.h"
#include "cli/target.h"
#include "common/base/text.h"
#include "common/journal/data_folder.h"
#include "common/knowledge/node.h"

namespace koalition {
namespace {

struct Flags {
  NodeFlags node;
  std::string backup;
};

absl::Status Verify(const Command& command, const std::string& folder, const std::string& database = "") {
  NodeFlags flags;
  flags.data_dir = folder;
  flags.database = database;
  const std::string name = database.empty() ? folder : "the database";
  ASSIGN_OR_RETURN(const std::unique_ptr<Node> node, flags.Open(v1::ROLE_UNSPECIFIED));
  const absl::StatusOr<uint64_t> records = node->Verify();
  RETURN_IF_ERROR(About(name + " is damaged", records.status()));
  PrintOutcome(command, absl::StrCat(name, " is whole: ", Counted(*records, "record"), ", ",
                                     Counted(node->library()->concepts.size(), "concept")));
  return absl::OkStatus();
}

// `run` gets the folder and the database, of which one is empty, and the backup.
using Run =
    std::function<absl::Status(const std::string& folder, const std::string& database, const std::string& backup)>;

void Complete(Command& command, const char* backup_help, const char* folder_help, const Run& run) {
  auto& flags = command.Keep<Flags>();
  if (backup_help != nullptr) command.Option("BACKUP", "", flags.backup, backup_help, Command::kRequired);
  command.Option("--data-dir", "DIR", flags.node.data_dir, folder_help);
  flags.node.AddDatabase(command);
  command.Run([&command, &flags, run] {
    const bool folder = flags.node.database.empty() || command.SourceOf("--data-dir") > command.SourceOf("--database");
    RETURN_IF_ERROR(flags.node.CheckStore(command));
    return run(folder ? flags.node.data_dir : "", folder ? "" : flags.node.database, flags.backup);
  });
}

}  // namespace

void AddBackupCommands(Command& program) {
  Command& backup = program.Add("backup", "Copy a data folder or a database, even while in use, and verify the copy",
                                "koalition backup --data-dir team backups/monday");
  Complete(backup, "A new folder for the copy", "The data folder to copy",
           [&](auto& folder, auto& database, auto& copy) {
             RETURN_IF_ERROR(database.empty() ? CopyDataFolder(folder, copy) : CopyDatabaseToFolder(database, copy));
             return Verify(backup, copy);
           });

  Command& restore = program.Add("restore", "Fill a new data folder or database from a backup, and verify it",
                                 "koalition restore --data-dir team backups/monday");
  Complete(restore, "A folder made by `backup`", "A new or empty folder",
           [&](auto& folder, auto& database, auto& copy) {
             RETURN_IF_ERROR(database.empty() ? CopyDataFolder(copy, folder) : CopyFolderToDatabase(copy, database));
             return Verify(restore, folder, database);
           });

  Command& verify = program.Add("verify", "Check every record, signature and picture of a data folder or a backup",
                                "koalition verify --data-dir backups/monday");
  Complete(verify, nullptr, "The folder, which no node may be using",
           [&](auto& folder, auto& database, auto&) { return Verify(verify, folder, database); });
}

}  // namespace koalition
