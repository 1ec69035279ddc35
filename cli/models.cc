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
  std::string kind;
  uint32_t version = 0;
};

absl::Status List(const Command& command, Target& target) {
  ASSIGN_OR_RETURN(const auto response, target.Call<v1::ListModelsResponse>("ListModels", v1::ListModelsRequest()));
  Table table = {{"KIND", "VERSION", "METHOD", "TIME", "NAMES", "SIZE", "ACCURACY", "STATE"}};
  for (const v1::Model& model : response.models()) {
    std::string state = model.in_use() ? "in use" : model.withheld().empty() ? "kept" : "withheld: " + model.withheld();
    if (model.restores() > 0) absl::StrAppend(&state, ", as version ", model.restores());
    table.push_back({model.kind() == v1::PLACES ? "places" : "landmarks", absl::StrCat(model.version()), model.method(),
                     model.time(), absl::StrCat(model.names_size()), absl::StrFormat("%.2f MB", model.bytes() / 1e6),
                     model.has_accuracy() ? absl::StrFormat("%.1f%%", model.accuracy()) : "", state});
  }
  PrintAll(command, response.models(), table);
  return absl::OkStatus();
}

absl::Status RollBack(const Command& command, Flags& flags) {
  RETURN_IF_ERROR(Require(flags.kind == "places" || flags.kind == "landmarks", "the kind is places or landmarks"));
  v1::RollBackModelRequest request;
  request.set_kind(flags.kind == "places" ? v1::PLACES : v1::LANDMARKS);
  request.set_version(flags.version);
  ASSIGN_OR_RETURN(const auto model, flags.target.Call<v1::Model>("RollBackModel", request));
  Print(command, model, absl::StrCat("published version ", model.restores(), " again as ", ModelLine(model)));
  return absl::OkStatus();
}

}  // namespace

void AddModelCommands(Command& models) {
  Command& list = models.Add("list", "List the versions that are kept, and why any is withheld",
                             "koalition models list --data-dir team");
  auto& target = list.Keep<Target>();
  target.AddTo(list);
  list.Run([&] { return List(list, target); });

  Command& back = models.Add("rollback", "Publish an earlier or a withheld version again, until the lessons change",
                             "koalition models rollback places --server localhost:7421");
  auto& flags = back.Keep<Flags>();
  back.Option("KIND", "", flags.kind, "places or landmarks", Command::kRequired);
  back.Option("VERSION", "", flags.version, "By default, the one before that in use");
  flags.target.AddTo(back);
  back.Run([&] { return RollBack(back, flags); });
}

}  // namespace koalition
