#include "cli/http_flags.h"

#include <memory>

#include "cli/output.h"

namespace koalition {

void HttpFlags::AddTo(Command& command) {
  command.Option("--http", "HOST:PORT", address,
                 "Serve the dashboard, the API as JSON, and metrics; off loopback it needs --certs and tokens");
}

absl::StatusOr<std::unique_ptr<HttpServer>> HttpFlags::Start(const Command& command, Node& node,
                                                             const Service& api) const {
  if (address.empty()) return nullptr;
  ASSIGN_OR_RETURN(const Address parsed, Address::Parse(address));
  ASSIGN_OR_RETURN(std::unique_ptr<HttpServer> server, HttpServer::Start(parsed, node, api));
  PrintOutcome(command, "the dashboard is at " + server->url());
  return server;
}

}  // namespace koalition
