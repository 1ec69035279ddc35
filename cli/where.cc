#include <string>

#include "absl/strings/str_format.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/target.h"
#include "common/base/text.h"

namespace koalition {

namespace {

struct Flags {
  Target target;
  std::string name;
};

absl::Status Where(const Command& command, Flags& flags) {
  v1::LocateObjectRequest request;
  request.set_name(Printable(flags.name));
  const auto located = flags.target.Call<v1::LocateObjectResponse>("LocateObject", request);
  if (absl::IsNotFound(located.status()))
    return absl::NotFoundError(absl::StrCat(located.status().message(), ", or for a landmark `koalition maps show`"));
  ASSIGN_OR_RETURN(const v1::LocateObjectResponse response, located);
  if (response.concepts().empty()) return absl::NotFoundError(absl::StrCat("no robot has seen '", request.name(), "'"));
  for (const v1::Concept& known : response.concepts()) {
    const v1::Sighting& sighting = known.sightings(0);
    std::string line = absl::StrCat(known.name(), known.name().empty() ? "" : " ", known.id(), ": last seen by ",
                                    sighting.robot(), " at ", sighting.time());
    if (!sighting.place().empty()) absl::StrAppend(&line, ", in ", sighting.place());
    if (const v1::Whereabouts& seen = sighting.whereabouts(); seen.has_object())
      absl::StrAppendFormat(&line, ", at %.2f, %.2f in the frame '%s'", seen.object().x(), seen.object().y(),
                            seen.frame());
    Print(command, known, line);
  }
  return absl::OkStatus();
}

}  // namespace

void AddWhere(Command& program) {
  Command& command = program.Add("where", "Tell where and when an object was last seen, and by whom",
                                 "koalition where mug --server localhost:7421");
  auto& flags = command.Keep<Flags>();
  command.Option("NAME", "", flags.name, "A concept's name or id", Command::kRequired);
  flags.target.AddTo(command);
  command.Run([&] { return Where(command, flags); });
}

}  // namespace koalition
