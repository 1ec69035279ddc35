#include <string>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/target.h"
#include "common/base/text.h"

namespace koalition {

namespace {

struct Flags {
  Target target;
  std::string name;
  std::string role = "viewer";
};

absl::Status Issue(const Command& command, Flags& flags) {
  v1::IssueTokenRequest request;
  request.set_name(Printable(flags.name));
  request.set_role(flags.role == "operator" ? v1::OPERATOR : v1::VIEWER);
  ASSIGN_OR_RETURN(const auto token, flags.target.Call<v1::Token>("IssueToken", request));
  return Print(command, token, token.secret()), absl::OkStatus();
}

absl::Status Revoke(const Command& command, Flags& flags) {
  v1::RevokeTokenRequest request;
  request.set_name(Printable(flags.name));
  ASSIGN_OR_RETURN(const auto token, flags.target.Call<v1::Token>("RevokeToken", request));
  return Print(command, token, "revoked the token of " + token.name()), absl::OkStatus();
}

}  // namespace

void AddTokenCommands(Command& tokens) {
  for (const std::string name : {"issue", "revoke"}) {
    const bool issue = name == "issue";
    Command& command = tokens.Add(name, issue ? "Print a new token, in place of any of that name" : "End a token",
                                  "koalition tokens " + name + " phone --server hub --certs certs/me");
    auto& flags = command.Keep<Flags>();
    command.Option("NAME", "", flags.name, "Whose it is", Command::kRequired);
    if (issue) command.Choice("--role", {"viewer", "operator"}, flags.role, "What they may do");
    flags.target.AddTo(command);
    command.Run([&command, &flags, issue] { return issue ? Issue(command, flags) : Revoke(command, flags); });
  }
}

}  // namespace koalition
