#include "cli/commands.h"
#include "cli/http_flags.h"
#include "cli/output.h"
#include "cli/signals.h"
#include "cli/target.h"
#include "common/base/log.h"
#include "concept_server/coordinator.h"

namespace koalition {
namespace {

struct Flags {
  NodeFlags node;
  HttpFlags http;
  std::string listen = Address{"127.0.0.1"}.ToString();
};

absl::Status Serve(const Command& command, Flags& flags) {
  CatchStopSignals();
  RETURN_IF_ERROR(flags.node.CheckStore(command));
  CoordinatorOptions options{.data_folder = flags.node.database.empty() ? flags.node.data_dir : "",
                             .database = flags.node.database};
  if (command.SourceOf("--verbose") != Command::Source::kDefault) {  // Describing each one takes a transaction.
    options.on_verdict = [](const v1::Sighting& sighting, const std::string& id) {
      Log(LogLevel::kInfo, VerdictLine(sighting, id));
    };
  }
  ASSIGN_OR_RETURN(options.listen, Address::Parse(flags.listen));
  ASSIGN_OR_RETURN(auto node, flags.node.Open(v1::COORDINATOR));
  ASSIGN_OR_RETURN(const auto coordinator, Coordinator::Start(std::move(node), options));
  PrintOutcome(command, "listening on " + coordinator->address().ToString());
  ASSIGN_OR_RETURN(const auto http, flags.http.Start(command, coordinator->node(), coordinator->api()));
  while (!StopRequested() && coordinator->fatal().ok()) SleepSeconds(0.1);
  return coordinator->fatal();
}

}  // namespace

void AddServer(Command& program) {
  Command& command = program.Add("server", "Run the coordinator",
                                 "koalition server --data-dir team --listen 0.0.0.0:7421 --certs certs/coordinator");
  auto& flags = command.Keep<Flags>();
  flags.node.AddTo(command, Command::kOptional);
  flags.node.AddDatabase(command);
  command.Option("--listen", "HOST:PORT", flags.listen, "Where robots and queries reach it");
  flags.http.AddTo(command);
  flags.node.AddCertificates(command);
  command.Run([&] { return Serve(command, flags); });
}

}  // namespace koalition
