#include <set>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/target.h"
#include "common/api/pictures.h"
#include "common/base/text.h"
#include "common/vision/image_io.h"

namespace koalition {
namespace {

struct Flags {
  Target target;
  std::string id;
  std::string picture;
};

// People get a picture unless they say where; programs only if they do.
std::string PicturePath(const Command& command, const Flags& flags, const std::string& stem) {
  return flags.picture.empty() && !command.json() ? stem + ".jpg" : flags.picture;
}

absl::Status Save(const Command& command, const std::string& jpeg, const std::string& path) {
  if (jpeg.empty() || path.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const cv::Mat picture, DecodeImage(jpeg));
  RETURN_IF_ERROR(WriteImage(path, picture));
  if (!command.json()) PrintLine("Picture: " + path);
  return absl::OkStatus();
}

std::string Robots(const v1::Concept& known) {
  std::set<std::string> robots;
  for (const v1::Sighting& sighting : known.sightings()) robots.insert(sighting.robot());
  return absl::StrJoin(robots, ", ");
}

absl::Status List(const Command& command, const Client& client) {
  ASSIGN_OR_RETURN(const auto all, client.ListAll<v1::ListConceptsResponse>("ListConcepts", v1::ListConceptsRequest()));
  Table table = {{"ID", "NAME", "SIGHTINGS", "VIEWS", "SEEN BY", ""}};
  for (const v1::Concept& known : all.concepts()) {
    if (command.json()) PrintJson(known);
    uint32_t views = 0;
    for (const v1::Sighting& sighting : known.sightings()) views += sighting.views();
    const char* note = known.ignored() ? "ignored" : known.sightings(0).verdict().provisional() ? "provisional" : "";
    table.push_back({known.id(), known.name(), absl::StrCat(known.sightings_size() + known.retired_sightings()),
                     absl::StrCat(views), Robots(known), note});
  }
  if (!command.json()) PrintTable(table);
  return absl::OkStatus();
}

void PrintConcept(const v1::Concept& known) {
  PrintLine(absl::StrCat(known.id(), known.name().empty() ? "" : " ", known.name(), known.ignored() ? " (ignored)" : "",
                         ": ", Counted(known.sightings_size() + known.retired_sightings(), "sighting"), ", by ",
                         Robots(known)));
  Table table = {{"SIGHTING", "ROBOT", "FRAMES", "TIME", "VERDICT", "AGAINST", "SHAPE", "TEXTURE", "SCORE", "OUTCOME"}};
  for (const v1::Sighting& sighting : known.sightings()) {
    const v1::Verdict& verdict = sighting.verdict();
    const std::string mark = verdict.provisional() ? " (provisional)" : "";
    std::vector<std::string> row = {sighting.id(), sighting.robot(),
                                    absl::StrCat(sighting.first_frame(), "-", sighting.last_frame()), sighting.time()};
    if (verdict.comparisons().empty()) {
      row.insert(row.end(),
                 {(sighting.repeats().empty() ? VerdictName(verdict.kind()) : "repeat") + mark, sighting.repeats()});
      table.push_back(row);
    }
    for (const v1::Comparison& other : verdict.comparisons()) {
      const bool inside = other.concept_id() == known.id() || other.concept_id().empty();
      row.insert(row.end(), {VerdictName(other.kind()) + mark, inside ? other.sighting() : other.concept_id(),
                             Score(other.shape()), Score(other.texture()), Score(other.score()), other.outcome()});
      table.push_back(std::exchange(row, std::vector<std::string>(4)));
    }
  }
  PrintTable(table);
  for (const v1::Sighting& sighting : known.sightings()) {
    const v1::Whereabouts& seen = sighting.whereabouts();
    if (seen.has_object())
      PrintLine(absl::StrFormat("%s put it at %.2f, %.2f in the frame '%s'%s", sighting.id(), seen.object().x(),
                                seen.object().y(), seen.frame(),
                                sighting.second_look_for().empty() ? "" : ", on a second look"));
  }
  for (const v1::Edit& edit : known.edits()) PrintLine(absl::StrCat(edit.time(), "  an operator ", edit.summary()));
}

absl::Status Show(const Command& command, const Flags& flags, const Client& client) {
  v1::GetConceptRequest request;
  request.set_concept_id(flags.id);
  request.set_contact_sheet(!PicturePath(command, flags, "").empty());
  ASSIGN_OR_RETURN(auto known, client.Call<v1::Concept>("GetConcept", request));
  const std::string sheet = std::exchange(*known.mutable_contact_sheet(), "");
  command.json() ? PrintJson(known) : PrintConcept(known);
  return Save(command, sheet, PicturePath(command, flags, Path(known.id()).filename()));
}

absl::Status Confused(const Command& command, const Flags& flags, const Client& client) {
  const std::string path = PicturePath(command, flags, "confused");
  v1::ListConfusionsRequest request;
  ASSIGN_OR_RETURN(const auto response, client.ListAll<v1::ListConfusionsResponse>("ListConfusions", request));
  Table table = {{"CONCEPT", "NAME", "OTHER", "NAME", "VERDICT", "SHAPE", "TEXTURE", "SCORE"}};
  for (const v1::Confusion& confusion : response.confusions()) {
    if (command.json()) PrintJson(confusion);
    const v1::Comparison& other = confusion.other();
    table.push_back({confusion.concept_id(), confusion.name(), other.concept_id(), confusion.other_name(),
                     VerdictName(other.kind()), Score(other.shape()), Score(other.texture()), Score(other.score())});
  }
  if (!command.json()) table.size() > 1 ? PrintTable(table) : PrintLine("no confusion is open");
  if (path.empty()) return absl::OkStatus();
  request.set_picture(true);
  ASSIGN_OR_RETURN(const auto first_page, client.Call<v1::ListConfusionsResponse>("ListConfusions", request));
  return Save(command, first_page.picture(), path);
}

}  // namespace

void AddConceptReads(Command& concepts) {
  Command& list = concepts.Add("list", "List the concepts", "koalition concepts list --server localhost:7421");
  auto& target = list.Keep<Target>();
  target.AddTo(list);
  list.Run([&] { return target.With([&](const Client& client) { return List(list, client); }); });

  Command& show = concepts.Add("show", "Tell who saw a concept and how each sighting was judged, and draw its views",
                               "koalition concepts show mug --data-dir team --picture mug.png");
  auto& shown = show.Keep<Flags>();
  show.Option("CONCEPT", "", shown.id, "An id, the start of one, or a name", Command::kRequired);
  shown.target.AddTo(show);
  show.Option("--picture", "FILE", shown.picture, "Where to draw the views; ID.jpg unless --json");
  show.Run([&] { return shown.target.With([&](const Client& client) { return Show(show, shown, client); }); });

  Command& confused =
      concepts.Add("confused", "List and draw the pairs that may be one object; settle each with merge or separate",
                   "koalition concepts confused --data-dir team");
  auto& pairs = confused.Keep<Flags>();
  pairs.target.AddTo(confused);
  confused.Option("--picture", "FILE", pairs.picture, "Where to draw the pairs; confused.jpg unless --json");
  confused.Run(
      [&] { return pairs.target.With([&](const Client& client) { return Confused(confused, pairs, client); }); });
}

}  // namespace koalition
