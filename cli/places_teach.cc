#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "cli/commands.h"
#include "cli/lessons.h"
#include "cli/orders.h"
#include "cli/output.h"
#include "cli/samples.h"
#include "common/base/text.h"
#include "common/base/worker.h"
#include "common/knowledge/lessons.h"
#include "common/places/room_table.h"

namespace koalition {

namespace {

struct Flags {
  Target target;
  std::vector<std::string> paths;
  std::string place;
  std::string robot;
  std::string method;
  std::string objects;
  std::string pattern = "circles";
  double seconds = 20;
};

// Leaves out, and names, the items that cannot be read. Returns the others' hashes.
std::vector<std::string> CheckItems(std::vector<Labelled>& items) {
  std::vector<absl::StatusOr<std::string>> checked(items.size());
  ParallelFor(items.size(), [&](size_t i) {
    const absl::StatusOr<v1::Sample> sample = ReadSample(items[i]);
    const absl::Status status = sample.ok() ? About(items[i].title, FromProto(*sample).status()) : sample.status();
    checked[i] = status.ok() ? absl::StatusOr<std::string>(Sha256(sample->SerializeAsString())) : status;
  });
  std::vector<std::string> hashes;
  for (size_t i = 0; i < checked.size(); ++i) {
    if (!checked[i].ok()) PrintError(checked[i].status().message());
    if (checked[i].ok()) items[hashes.size()] = Labelled(items[i]), hashes.push_back(*checked[i]);
  }
  items.resize(hashes.size());
  return hashes;
}

absl::Status SendLesson(const Client& client, const std::vector<const Labelled*>& items, const std::string& id) {
  const int part_size = items[0]->file.colour.empty() ? 200 : 40;
  v1::TeachPlaceRequest request;
  request.set_place(items[0]->place);
  request.set_lesson(id);
  const auto send = [&] {
    RETURN_IF_ERROR(client.Call<v1::Lesson>("TeachPlace", request).status());
    request.clear_samples();
    request.set_part(request.part() + 1);
    return absl::OkStatus();
  };
  for (const Labelled* item : items) {
    ASSIGN_OR_RETURN(v1::Sample sample, ReadSample(*item));
    const bool full =
        request.samples_size() == part_size || request.ByteSizeLong() + sample.ByteSizeLong() > kMaxImageBytes / 2;
    if (full && !request.samples().empty()) RETURN_IF_ERROR(send());
    *request.add_samples() = std::move(sample);
  }
  return send();
}

absl::StatusOr<std::set<std::string>> KnownPlaces(const Client& client) {
  v1::ListLessonsRequest request;
  request.set_kind(v1::PLACES);
  ASSIGN_OR_RETURN(const auto response, client.ListAll<v1::ListLessonsResponse>("ListLessons", request));
  std::set<std::string> places;
  for (const v1::Lesson& lesson : response.lessons()) places.insert(lesson.name());
  return places;
}

// A lesson's id comes from its content, so that teaching it again adds nothing.
absl::Status TeachAndTrain(const Command& command, Flags& flags, std::vector<Labelled> items) {
  const size_t given = items.size();
  std::set<std::string> places;
  for (const Labelled& item : items) places.insert(item.place);
  const std::vector<std::string> hashes = CheckItems(items);
  std::map<std::pair<std::string, std::string>, std::pair<std::vector<const Labelled*>, std::string>> lessons;
  for (size_t i = 0; i < items.size(); ++i) {
    auto& [members, hash] = lessons[{items[i].place, items[i].clip}];
    members.push_back(&items[i]);
    hash = Sha256(hash + hashes[i] + items[i].place);
    places.erase(items[i].place);
  }
  if (!places.empty()) return Require(false, "no picture of '", *places.begin(), "' can be read");
  RETURN_IF_ERROR(flags.target.With([&](const Client& client) {
    ASSIGN_OR_RETURN(const std::set<std::string> known, KnownPlaces(client));
    std::map<std::string, size_t> fresh;
    for (const Labelled& item : items) fresh[item.place] += known.contains(item.place) ? 0 : 1;
    for (const auto& [place, count] : fresh) {
      if (count > 0 && !command.json()) PrintLine(absl::StrCat("new place '", place, "': ", Counted(count, "sample")));
    }
    Progress progress("lessons");
    int64_t done = 0;
    for (const auto& [key, lesson] : lessons) {
      RETURN_IF_ERROR(SendLesson(client, lesson.first, absl::BytesToHexString(lesson.second.substr(0, 6))));
      progress.Show(++done, std::ssize(lessons));
    }
    v1::TrainModelRequest request;
    request.set_kind(v1::PLACES);
    request.set_method(flags.method);
    ASSIGN_OR_RETURN(const auto model, client.Call<v1::Model>("TrainModel", request, 3600));
    progress.Clear();
    Print(command, model, "in use: " + ModelLine(model));
    return absl::OkStatus();
  }));
  return SkippedInput(given - items.size(), "image");
}

absl::Status Train(const Command& command, Flags& flags) {
  std::vector<Labelled> items;
  for (const std::string& path : flags.paths) {
    ASSIGN_OR_RETURN(const std::vector<Labelled> more, ReadLabelled(path));
    items.insert(items.end(), more.begin(), more.end());
  }
  if (!items.empty()) flags.target.MayCreate();
  return TeachAndTrain(command, flags, std::move(items));
}

absl::Status Teach(const Command& command, Flags& flags) {
  RETURN_IF_ERROR(CheckName(flags.place));
  v1::Order order;
  order.mutable_teach()->set_place(flags.place);
  order.mutable_teach()->set_seconds(static_cast<float>(flags.seconds));
  return FollowOrder(command, flags.target, flags.robot, order);
}

absl::Status Correct(const Command& command, Flags& flags) {
  RETURN_IF_ERROR(Require(flags.robot.empty() != (flags.paths.empty() && flags.objects.empty()),
                          "give --robot, or else pictures or --objects"));
  RETURN_IF_ERROR(flags.target.With([&](const Client& client) {
    ASSIGN_OR_RETURN(const std::set<std::string> known, KnownPlaces(client));
    return Require(known.contains(flags.place), "'", flags.place,
                   "' has not been taught; the places are: ", absl::StrJoin(known, ", "));
  }));
  flags.seconds = 0;
  if (!flags.robot.empty()) return Teach(command, flags);
  ASSIGN_OR_RETURN(std::vector<ImageFile> files, ImagePaths(flags.paths));
  files.resize(std::max<size_t>(1, files.size()));
  std::vector<Labelled> items;
  for (const ImageFile& file : files)
    items.push_back({flags.place, "", file.colour, file,
                     flags.objects.empty() ? std::nullopt : std::optional(SplitObjects(Printable(flags.objects)))});
  return TeachAndTrain(command, flags, std::move(items));
}

absl::Status Survey(const Command& command, Flags& flags) {
  if (!flags.place.empty()) RETURN_IF_ERROR(CheckName(flags.place));
  v1::Order order;
  order.mutable_survey()->set_pattern(flags.pattern);
  order.mutable_survey()->set_place(flags.place);
  return FollowOrder(command, flags.target, flags.robot, order);
}

}  // namespace

void AddPlaceTeaching(Command& places) {
  Command* command = nullptr;
  Flags* flags = nullptr;
  const auto add = [&](const char* name, const char* description, const char* arguments,
                       absl::Status (*run)(const Command&, Flags&)) {
    command = &places.Add(name, description, absl::StrCat("koalition places ", name, " ", arguments));
    flags = &command->Keep<Flags>();
    command->Run([command, flags, run] { return run(*command, *flags); });
  };

  add("train", "Add lessons from pictures or a table, then train and publish", "building/ --data-dir team", Train);
  command->Option(
      "FOLDER", "", flags->paths,
      "With a subfolder for each place; or RobotVision's layout; or a table of rooms. With none, it only trains");
  command->Choice("--method", kPlaceMethods, flags->method, "It holds for later training too");
  command->FlagOnly("--method");
  flags->target.AddTo(*command);

  add("teach", "Have a robot label what it sees, for a while", "--robot ada kitchen --server localhost:7421", Teach);
  command->Option("PLACE", "", flags->place, "Where it is", Command::kRequired);
  command->Option("--robot", "NAME", flags->robot, "Which one", Command::kRequired);
  command->Option("--seconds", "TIME", flags->seconds, "At most 600; move or turn the robot meanwhile");
  flags->target.AddServerTo(*command);

  add("correct", "Say which place some pictures, some objects, or a robot's last three seconds show",
      "--robot ada hall --server localhost:7421", Correct);
  command->Option("PLACE", "", flags->place, "The right answer", Command::kRequired);
  command->Option("IMAGE", "", flags->paths, "Pictures, or folders of them");
  command->Option("--objects", "NAMES", flags->objects, "The objects in sight, such as bed,lamp");
  command->FlagOnly("--objects");
  command->Option("--robot", "NAME", flags->robot, "In place of pictures");
  flags->target.AddTo(*command);

  add("survey", "Have a robot drive a pattern, and tell what kind of place it is in",
      "--robot ada --server localhost:7421", Survey);
  command->Option("--robot", "NAME", flags->robot, "Which one", Command::kRequired);
  command->Choice("--pattern", {"circles", "rectangles", "random"}, flags->pattern, "Teach and ask with the same one");
  command->Option("--teach", "PLACE", flags->place, "Keep the survey as a lesson of this place, in place of asking");
  flags->target.AddServerTo(*command);

  AddLessonCommands(places, v1::PLACES);
}

}  // namespace koalition
