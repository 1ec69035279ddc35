#include "cli/commands.h"
#include "cli/output.h"
#include "cli/target.h"

namespace koalition {
namespace {

struct Flags {
  std::string authority = "certs";
  std::vector<std::string> names;
  std::string role = "robot";
  std::vector<std::string> hosts;
  Target target;
};

Flags& AddFlags(Command& command) {
  auto& flags = command.Keep<Flags>();
  command.Option("--authority", "DIR", flags.authority, "The authority's folder");
  return flags;
}

absl::Status Init(const Command& command, const Flags& flags) {
  RETURN_IF_ERROR(CreateAuthority(flags.authority));
  PrintOutcome(command, absl::StrCat("made an authority in ", flags.authority, "; keep authority.key off the robots"));
  return absl::OkStatus();
}

absl::Status Issue(const Command& command, const Flags& flags) {
  ASSIGN_OR_RETURN(const v1::Role role, ParseRole(flags.role));
  for (const std::string& name : flags.names) {
    RETURN_IF_ERROR(IssueCertificate(flags.authority, name, role, flags.hosts).status());
    PrintOutcome(command, absl::StrCat("issued ", (Path(flags.authority) / name).string(), "; copy that folder to the ",
                                       flags.role, " and pass it as --certs"));
  }
  return absl::OkStatus();
}

absl::Status Revoke(const Command& command, const Flags& flags, const Client& client) {
  for (const std::string& name : flags.names) {
    ASSIGN_OR_RETURN(const std::vector<std::string> serials, IssuedSerials(flags.authority, name));
    for (const std::string& serial : serials) {
      v1::RevokeCertificateRequest request;
      request.set_serial(serial);
      RETURN_IF_ERROR(client.Call<v1::RevokeCertificateResponse>("RevokeCertificate", request).status());
      PrintOutcome(command, absl::StrCat("revoked ", name, " (", serial, ")"));
    }
  }
  return absl::OkStatus();
}

}  // namespace

void AddCerts(Command& program) {
  Command& certs = program.Group("certs", "Make and revoke the team's certificates");

  Command& init = certs.Add("init", "Make the team's authority", "koalition certs init --authority certs");
  Flags& made = AddFlags(init);
  init.Run([&] { return Init(init, made); });

  Command& issue =
      certs.Add("issue", "Make a certificate for each name", "koalition certs issue --role robot ada ben cyd");
  Flags& issued = AddFlags(issue);
  issue.Option("NAME", "", issued.names, "Who gets one", Command::kRequired);
  issue.Choice("--role", {"robot", "coordinator", "operator", "viewer"}, issued.role, "What they may do");
  issue.Option("--host", "HOST", issued.hosts,
               "A name or address to add, for other programs' TLS; Koalition needs none");
  issue.Run([&] { return Issue(issue, issued); });

  Command& revoke = certs.Add("revoke", "Shut every certificate issued so far under each name out of the team",
                              "koalition certs revoke ben --server 192.168.1.10:7421 --certs certs/me");
  Flags& revoked = AddFlags(revoke);
  revoke.Option("NAME", "", revoked.names, "Whose", Command::kRequired);
  revoked.target.AddTo(revoke);
  revoke.Run(
      [&] { return revoked.target.With([&](const Client& client) { return Revoke(revoke, revoked, client); }); });
}

}  // namespace koalition
