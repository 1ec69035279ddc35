#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "cli/batch.h"
#include "cli/commands.h"
#include "cli/samples.h"
#include "cli/target.h"
#include "common/base/text.h"
#include "common/places/evaluation.h"
#include "common/places/room_table.h"
#include "koalition/v1/cli.pb.h"

namespace koalition {

namespace {

struct Flags {
  Target target;
  std::vector<std::string> paths;
  std::string path;
  std::string objects;
  std::string picture;
  std::string run_file;
  bool sequence = false;
};

// `history` is null for a frame that stands alone.
absl::StatusOr<v1::ClassifiedImage> ClassifyItem(const Client& client, const Labelled& item,
                                                 google::protobuf::RepeatedField<float>* history) {
  v1::ClassifiedImage line;
  line.set_image(Printable(item.title));
  const absl::StatusOr<v1::Sample> sample = ReadSample(item);
  if (!sample.ok()) return line.set_error(Printable(sample.status().message())), line;
  v1::ClassifyPlaceRequest request;
  *request.mutable_sample() = *sample;
  if (history != nullptr) *request.mutable_history() = *history;
  const auto response = client.Call<v1::ClassifyPlaceResponse>("ClassifyPlace", request);
  if (absl::IsInvalidArgument(response.status()))
    return line.set_error(absl::StrCat(line.image(), ": ", response.status().message())), line;
  RETURN_IF_ERROR(response.status());
  if (history != nullptr) *history = response->history();
  if (response->has_best()) line.set_best(response->best());
  if (response->has_place()) line.set_place(response->place());
  line.set_score(response->score());
  line.set_lookups(response->lookups());
  return line;
}

absl::StatusOr<size_t> ClassifyAll(Flags& flags, const std::vector<Labelled>& items, bool json,
                                   const std::function<void(size_t, const v1::ClassifiedImage&)>& take) {
  absl::StatusOr<size_t> skipped;
  RETURN_IF_ERROR(flags.target.With([&](const Client& client) {
    google::protobuf::RepeatedField<float> history;
    const auto ask = [&](size_t i) { return ClassifyItem(client, items[i], flags.sequence ? &history : nullptr); };
    skipped = ForEachImage(items.size(), !flags.sequence, json, ask,
                           [&](size_t i, const auto& line) { return take(i, line), absl::OkStatus(); });
    return skipped.status();
  }));
  return skipped;
}

absl::Status Classify(const Command& command, Flags& flags) {
  std::vector<Labelled> items;
  for (const std::string& path : flags.paths) {
    ASSIGN_OR_RETURN(const std::vector<Labelled> rooms,
                     HasTableExtension(path) ? ReadRoomTable(path, false) : std::vector<Labelled>());
    ASSIGN_OR_RETURN(const std::vector<ImageFile> files, rooms.empty() ? ImagePaths({path}) : std::vector<ImageFile>());
    items.insert(items.end(), rooms.begin(), rooms.end());
    for (const ImageFile& file : files) items.push_back({.title = file.colour, .file = file});
  }
  RETURN_IF_ERROR(Require(!items.empty() || !flags.objects.empty(), "give pictures, a table or --objects"));
  if (items.empty()) items.push_back({.title = flags.objects});
  for (Labelled& item : items) {
    if (!flags.objects.empty()) item.objects = SplitObjects(Printable(flags.objects));
  }
  Table table = {{"IMAGE", "PLACE", "BEST", "SCORE"}};
  ASSIGN_OR_RETURN(const size_t skipped,
                   ClassifyAll(flags, items, command.json(), [&](size_t, const v1::ClassifiedImage& line) {
                     table.push_back({line.image(),
                                      line.has_place()  ? line.place()
                                      : line.has_best() ? "unsure"
                                                        : "nothing that the model uses",
                                      line.best(), line.has_best() ? Score(line.score()) : ""});
                   }));
  if (!command.json()) PrintTable(table);
  return SkippedInput(skipped, "image");
}

// RobotVision numbers a frame as its file is numbered.
std::string RunLine(const Labelled& item, size_t index, const v1::ClassifiedImage& line) {
  const std::string stem = item.file.colour.stem();
  size_t number = 0;
  if (!stem.starts_with("rgb_") || !absl::SimpleAtoi(stem.substr(4), &number)) number = index + 1;
  return absl::StrFormat("%05d%s%s\n", number, line.has_place() ? " " : "", line.place());
}

absl::Status Evaluate(const Command& command, Flags& flags) {
  ASSIGN_OR_RETURN(const std::vector<Labelled> items, ReadLabelled(flags.path));
  const bool one_walk = items[0].file.colour.parent_path().filename() == "std_cam";
  Evaluation evaluation;
  v1::PlaceEvaluation result;
  std::string run;
  ASSIGN_OR_RETURN(const size_t skipped,
                   ClassifyAll(flags, items, false, [&](size_t i, const v1::ClassifiedImage& line) {
                     evaluation.Add(items[i].place, line.best(), line.has_place(),
                                    flags.sequence && !one_walk && i > 0 && items[i].clip != items[i - 1].clip);
                     result.set_lookups(result.lookups() + line.lookups());
                     run += RunLine(items[i], i, line);
                   }));
  const auto percent = [&](double count) { return std::round(1000 * count / std::max(1, evaluation.samples)) / 10; };
  result.set_samples(evaluation.samples);
  result.set_accuracy(percent(evaluation.Accuracy() * evaluation.samples));
  result.set_right(percent(evaluation.right));
  result.set_score(percent(evaluation.points));
  result.set_points(evaluation.points);
  result.set_unanswered(percent(evaluation.unanswered));
  result.set_kidnappings(evaluation.kidnappings);
  result.set_recovered(evaluation.recovered);
  std::string text = absl::StrFormat(
      "the best guess is right for %.1f%% of the average place, and %.1f%% of all samples; counting sure answers only, "
      "the score is %d of %d (%.1f%%), with %.1f%% unanswered",
      result.accuracy(), result.right(), result.points(), result.samples(), result.score(), result.unanswered());
  if (result.kidnappings() > 0)
    absl::StrAppend(&text, "; right at once after ", result.recovered(), " of ",
                    Counted(result.kidnappings(), "kidnapping"));
  Print(command, result, text);
  if (!flags.run_file.empty()) RETURN_IF_ERROR(WriteFile(flags.run_file, run));
  if (flags.picture.empty() && !command.json()) flags.picture = "confusion.png";
  if (!flags.picture.empty()) RETURN_IF_ERROR(WriteImage(flags.picture, evaluation.DrawConfusion()));
  if (!command.json()) PrintLine("drew the confusion matrix in " + flags.picture);
  return SkippedInput(skipped, "image");
}

absl::Status Show(const Command& command, Flags& flags) {
  ASSIGN_OR_RETURN(const auto response,
                   flags.target.Call<v1::DrawPlaceGraphResponse>("DrawPlaceGraph", v1::DrawPlaceGraphRequest()));
  ASSIGN_OR_RETURN(const cv::Mat picture, DecodeImage(response.picture()));
  RETURN_IF_ERROR(WriteImage(flags.picture, picture));
  return PrintOutcome(command, "drew the graph in " + flags.picture), absl::OkStatus();
}

}  // namespace

void AddPlaceQuestions(Command& places) {
  const auto add = [&](const char* name, const char* description, const char* arguments,
                       absl::Status (*run)(const Command&, Flags&)) -> std::pair<Command&, Flags&> {
    Command& command =
        places.Add(name, description, absl::StrCat("koalition places ", name, arguments, " --data-dir team"));
    auto& flags = command.Keep<Flags>();
    flags.target.AddTo(command);
    command.Run([&command, &flags, run] { return run(command, flags); });
    return {command, flags};
  };
  constexpr char kSequenceHelp[] = "They are frames in order, and an answer may use the earlier ones";

  const auto [classify, asked] =
      add("classify", "Tell what kind of place each picture shows", " photo.jpg more-photos/", Classify);
  classify.Option("IMAGE", "", asked.paths, "Pictures, folders of them, or tables of rooms");
  classify.Option("--objects", "NAMES", asked.objects, "The objects in sight, such as bed,lamp");
  classify.FlagOnly("--objects");
  classify.Flag("--sequence", asked.sequence, kSequenceHelp);

  const auto [evaluate, tried] =
      add("evaluate", "Score the model on labelled pictures or rooms, and draw the confusion matrix",
          " other-building/", Evaluate);
  evaluate.Option("FOLDER", "", tried.path, "As for `places train`", Command::kRequired);
  evaluate.Flag("--sequence", tried.sequence, kSequenceHelp);
  evaluate.Option("--picture", "FILE", tried.picture, "Where to draw; confusion.png unless --json");
  evaluate.Option("--run-file", "FILE", tried.run_file, "Also write the answers as a RobotVision run");

  const auto [show, shown] = add("show", "Draw which place each object points to", "", Show);
  show.Option("--picture", "FILE", shown.picture = "places.png", "Where to draw");
}

}  // namespace koalition
