#include "cli/lessons.h"

#include <string>

#include "cli/output.h"
#include "common/base/text.h"

namespace koalition {

namespace {

struct Flags {
  Target target;
  std::string name;
};

absl::Status List(const Command& command, Target& target, v1::ModelKind kind) {
  v1::ListLessonsRequest request;
  request.set_kind(kind);
  v1::ListLessonsResponse response;
  RETURN_IF_ERROR(target.With([&](const Client& client) {
    ASSIGN_OR_RETURN(response, client.ListAll<v1::ListLessonsResponse>("ListLessons", request));
    return absl::OkStatus();
  }));
  const bool places = kind == v1::PLACES;
  Table table = {{places ? "PLACE" : "LANDMARK", "LESSON", places ? "SAMPLES" : "VIEWS", "TEACHER", "TIME"}};
  for (const v1::Lesson& lesson : response.lessons()) {
    const std::string missing = lesson.missing() > 0 ? absl::StrCat(" (", lesson.missing(), " missing)") : "";
    table.push_back(
        {lesson.name(), lesson.id(), absl::StrCat(lesson.samples(), missing), lesson.teacher(), lesson.time()});
  }
  PrintAll(command, response.lessons(), table);
  return absl::OkStatus();
}

absl::Status Delete(const Command& command, Flags& flags, v1::ModelKind kind) {
  v1::DeleteLessonsRequest request;
  request.set_kind(kind);
  request.set_name(Printable(flags.name));
  ASSIGN_OR_RETURN(const auto response, flags.target.Call<v1::ListLessonsResponse>("DeleteLessons", request));
  for (const v1::Lesson& lesson : response.lessons())
    Print(command, lesson, absl::StrCat("erased lesson ", lesson.id(), " of ", lesson.name()));
  return absl::OkStatus();
}

}  // namespace

void AddLessonCommands(Command& group, v1::ModelKind kind) {
  const bool places = kind == v1::PLACES;
  const std::string noun = places ? "place" : "landmark";
  Command& list = group.Add("list", "List each " + noun + "'s lessons", "koalition " + noun + "s list --data-dir team");
  auto& target = list.Keep<Target>();
  target.AddTo(list);
  list.Run([&, kind] { return List(list, target, kind); });

  const std::string verb = places ? "forget" : "remove";
  Command& erase =
      group.Add(verb, "Erase a " + noun + ", or one lesson, and publish a model without it",
                absl::StrCat("koalition ", noun, "s ", verb, places ? " kitchen" : " exit", " --data-dir team"));
  auto& flags = erase.Keep<Flags>();
  erase.Option("NAME", "", flags.name, "A " + noun + ", or a lesson's id", Command::kRequired);
  flags.target.AddTo(erase);
  erase.Run([&, kind] { return Delete(erase, flags, kind); });
}

}  // namespace koalition
