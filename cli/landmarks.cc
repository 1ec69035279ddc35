#include <array>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "cli/commands.h"
#include "cli/lessons.h"
#include "cli/output.h"
#include "cli/searching.h"
#include "common/base/text.h"
#include "common/landmarks/finder.h"

namespace koalition {

namespace {

struct Flags {
  Target target;
  std::string name;
  std::vector<std::string> images;
  std::string box;
  std::string concept_id;
  double width = 0;
};

absl::Status ParseBox(const std::string& text, v1::Box& box) {
  const std::vector<std::string> parts = absl::StrSplit(text, absl::ByAnyChar(", x"), absl::SkipEmpty());
  std::array<int, 4> n{};
  for (size_t i = 0; i < n.size(); ++i)
    RETURN_IF_ERROR(
        Require(parts.size() == 4 && absl::SimpleAtoi(parts[i], &n[i]), "--box must be X,Y,WIDTH,HEIGHT in pixels"));
  box.set_x(n[0]);
  box.set_y(n[1]);
  box.set_width(n[2]);
  box.set_height(n[3]);
  return absl::OkStatus();
}

absl::Status Add(const Command& command, Flags& flags) {
  if (Printable(flags.name) != flags.name) return CheckName(flags.name);
  v1::AddLandmarkRequest request;
  request.set_name(flags.name);
  request.set_concept_id(Printable(flags.concept_id));
  request.set_width_meters(static_cast<float>(flags.width));
  if (!flags.box.empty()) RETURN_IF_ERROR(ParseBox(flags.box, *request.mutable_box()));
  ASSIGN_OR_RETURN(const std::vector<ImageFile> files, ImagePaths(flags.images));
  for (const ImageFile& file : files) {
    ASSIGN_OR_RETURN(*request.add_images(), ReadFile(file.colour, kMaxImageBytes));
    RETURN_IF_ERROR(
        Require(request.ByteSizeLong() <= kMaxImageBytes, "the images are over 64 MiB together; add them in turns"));
  }
  if (!files.empty()) flags.target.MayCreate();
  const auto response = flags.target.Call<v1::AddLandmarkResponse>("AddLandmark", request);
  for (size_t i = 0; i < files.size(); ++i) {  // The coordinator does not know the files' names.
    if (absl::string_view cause = response.status().message();
        absl::ConsumePrefix(&cause, absl::StrCat("image ", i + 1, ":")))
      return Require(false, files[i].colour.string(), ":", cause);
  }
  RETURN_IF_ERROR(response.status());
  std::string line = absl::StrCat("added ", response->name(), " to ", ModelLine(response->model()));
  if (!response->twins().empty())
    absl::StrAppend(&line, "; it is a near twin of ", absl::StrJoin(response->twins(), " and "),
                    ", so either needs a clear look");
  Print(command, *response, line);
  return absl::OkStatus();
}

}  // namespace

void AddLandmarkCommands(Command& landmarks) {
  const auto add = [&](const char* name, const char* description, const char* arguments,
                       Command::Need need) -> std::pair<Command&, Flags&> {
    Command& command = landmarks.Add(name, description,
                                     absl::StrCat("koalition landmarks ", name, " ", arguments, " --data-dir team"));
    auto& flags = command.Keep<Flags>();
    command.Option("--name", "NAME", flags.name, "The landmark's name; one that exists gets more views", need);
    command.FlagOnly("--name");
    command.Option("--width", "METERS", flags.width, "Its real width, by which a robot with no depth can steer to it");
    flags.target.AddTo(command);
    command.Run([&command, &flags] { return Add(command, flags); });
    return {command, flags};
  };
  const auto [taught, pictures] =
      add("add", "Teach a landmark from pictures", "--name exit --box 40,10,120,80 door.jpg", Command::kRequired);
  taught.Option("IMAGE", "", pictures.images, "The landmark on a plain ground, filling the picture, or in --box",
                Command::kRequired);
  taught.Option("--box", "X,Y,W,H", pictures.box, "Where it is in each picture, in pixels");
  const auto [promote, promoted] =
      add("promote", "Make a landmark of a concept's views, by default with its name", "mug", Command::kOptional);
  promote.Option("CONCEPT", "", promoted.concept_id, "An id, the start of one, or a name", Command::kRequired);

  Command& find = landmarks.Add("find", "Find every landmark in pictures",
                                "koalition landmarks find --data-dir team photo.jpg more-photos/");
  auto& method = find.Keep<std::string>();
  find.Keep<Searching>().AddTo(find, false, [&method](const Client& client, std::string image) {
    v1::FindLandmarksRequest request;
    request.set_image(std::move(image));
    request.set_method(method);
    return client.Call<v1::RecognizeResponse>("FindLandmarks", request);
  });
  find.Choice("--method", kLandmarkMethods, method,
              "thorough finds ones half as large, in three times as long; svalr is the paper's");
  find.FlagOnly("--method");

  AddLessonCommands(landmarks, v1::LANDMARKS);
}

}  // namespace koalition
