#include "cli/commands.h"
#include "cli/output.h"
#include "cli/target.h"
#include "common/base/text.h"
#include "common/concepts/recognition.h"
#include "common/vision/image_io.h"

namespace koalition {
namespace {

struct Flags {
  Target target;
  std::string id;
  std::string name;
  std::vector<std::string> list;
  bool undo = false;
};

constexpr char kConceptHelp[] = "An id, the start of one, or a name";

void Tell(const Command& command, const char* verb, const v1::Concept& known) {
  Print(command, known,
        absl::StrCat(verb, " ", known.id(), known.name().empty() ? "" : " ", known.name(), " (",
                     Counted(known.sightings_size(), "sighting"), ")"));
}

void Tell(const Command& command, const char* verb, const v1::ListConceptsResponse& response) {
  for (const v1::Concept& known : response.concepts()) Tell(command, verb, known);
}

template <typename Response>
absl::Status Send(const Command& command, Flags& flags, const char* method, const google::protobuf::Message& request,
                  const char* verb) {
  return flags.target.With([&](const Client& client) {
    ASSIGN_OR_RETURN(const auto response, client.Call<Response>(method, request));
    Tell(command, verb, response);
    return absl::OkStatus();
  });
}

// Protobuf carries only UTF-8.
template <typename Request>
Request For(const Flags& flags) {
  Request request;
  request.set_concept_id(Printable(flags.id));
  return request;
}

template <typename Request>
Request ForAll(const Flags& flags) {
  Request request;
  for (const std::string& id : flags.list) request.add_concept_ids(Printable(id));
  return request;
}

absl::Status CheckText(const std::string& name) { return Printable(name) == name ? absl::OkStatus() : CheckName(name); }

absl::Status Name(const Command& command, Flags& flags) {
  RETURN_IF_ERROR(CheckText(flags.name));
  auto request = For<v1::UpdateConceptRequest>(flags);
  request.set_name(flags.name);
  return Send<v1::Concept>(command, flags, "UpdateConcept", request, flags.name.empty() ? "unnamed" : "named");
}

absl::Status Merge(const Command& command, Flags& flags) {
  return Send<v1::Concept>(command, flags, "MergeConcepts", ForAll<v1::MergeConceptsRequest>(flags), "merged into");
}

absl::Status Separate(const Command& command, Flags& flags) {
  return Send<v1::ListConceptsResponse>(command, flags, "SeparateConcepts", ForAll<v1::SeparateConceptsRequest>(flags),
                                        "kept apart:");
}

absl::Status Split(const Command& command, Flags& flags) {
  auto request = For<v1::SplitConceptRequest>(flags);
  for (const std::string& id : flags.list) request.add_sightings(Printable(id));
  return Send<v1::ListConceptsResponse>(command, flags, "SplitConcept", request, "split into");
}

absl::Status Ignore(const Command& command, Flags& flags) {
  auto request = For<v1::UpdateConceptRequest>(flags);
  request.set_ignored(!flags.undo);
  return Send<v1::Concept>(command, flags, "UpdateConcept", request, flags.undo ? "no longer ignoring" : "ignoring");
}

absl::Status Forget(const Command& command, Flags& flags) {
  return Send<v1::Concept>(command, flags, "ForgetConcept", For<v1::ForgetConceptRequest>(flags), "forgot");
}

absl::Status Teach(const Command& command, Flags& flags) {
  RETURN_IF_ERROR(CheckText(flags.name));
  ASSIGN_OR_RETURN(const std::vector<ImageFile> files, ImagePaths(flags.list));
  v1::TeachConceptRequest request;
  request.set_name(flags.name);
  for (const auto& [path, depth] : files) {
    ASSIGN_OR_RETURN(*request.add_images(), ReadFile(path, kMaxImageBytes));
    // The coordinator checks this too, but does not know the file's name.
    RETURN_IF_ERROR(About(path.string(), SubjectOf(*request.images().rbegin()).status()));
    RETURN_IF_ERROR(
        Require(request.ByteSizeLong() <= kMaxImageBytes, "the images are over 64 MiB together; teach them in turns"));
  }
  return Send<v1::Concept>(command, flags, "TeachConcept", request, "taught");
}

}  // namespace

void AddConceptEdits(Command& concepts) {
  Command* command = nullptr;
  Flags* flags = nullptr;
  const auto add = [&](const char* name, const char* description, const char* arguments,
                       absl::Status (*run)(const Command&, Flags&)) {
    command = &concepts.Add(name, description,
                            absl::StrCat("koalition concepts ", name, " ", arguments, " --server localhost:7421"));
    flags = &command->Keep<Flags>();
    flags->target.AddTo(*command);
    command->Run([command, flags, run] { return run(*command, *flags); });
  };
  const auto one_concept = [&] { command->Option("CONCEPT", "", flags->id, kConceptHelp, Command::kRequired); };
  const auto several_concepts = [&] {
    command->Option("CONCEPT", "", flags->list, "Two or more ids or names", Command::kRequired);
  };

  add("name", "Name a concept; several may share a name", "c4fz \"blue mug\"", Name);
  one_concept();
  command->Option("NAME", "", flags->name, "The name; \"\" removes it", Command::kRequired);

  add("merge", "Make several concepts one", "c4fz c9k2", Merge);
  several_concepts();

  add("separate", "Say that concepts are different objects, for good", "c4fz c9k2", Separate);
  several_concepts();

  add("split", "Move sightings out of a concept, or undo its latest merge", "c4fz s7hq s2mm", Split);
  one_concept();
  command->Option("SIGHTING", "", flags->list, "The sightings to move out, from `concepts show`");

  add("ignore", "Stop reporting and learning an object", "c4fz", Ignore);
  one_concept();
  command->Flag("--undo", flags->undo, "Report and learn it again");

  add("forget", "Erase a concept's pictures and features from every node; this cannot be undone", "c4fz", Forget);
  one_concept();

  add("teach", "Make a named concept from pictures, or add them to it", "--name biscuits front.jpg back.jpg", Teach);
  command->Option("IMAGE", "", flags->list, "The object on a plain ground, or filling the picture", Command::kRequired);
  command->Option("--name", "NAME", flags->name, "The concept's name", Command::kRequired);
  command->FlagOnly("--name");
}

}  // namespace koalition
