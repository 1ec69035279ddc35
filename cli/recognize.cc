

#include <thread>

#include "absl/strings/str_format.h"
#include "cli/batch.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/target.h"
#include "common/api/detections.h"
#include "common/base/text.h"
#include "common/vision/image_io.h"
#include "robot_agent/annotator.h"

namespace koalition {
namespace {

struct Flags {
  Target target;
  std::vector<std::string> images;
  std::string cues = "all";
  std::string annotate;
};

// A picture that cannot be read is no failure of the call: the line says why.
absl::StatusOr<v1::RecognizedImage> RecognizeFile(const Client& client, const Path& path, const std::string& cues) {
  v1::RecognizedImage line;
  line.set_image(Printable(path.string()));
  absl::StatusOr<std::string> bytes = ReadFile(path, kMaxImageBytes);
  if (!bytes.ok()) return line.set_error(Printable(bytes.status().message())), line;
  v1::RecognizeRequest request;
  request.set_image(*std::move(bytes));
  if (cues != "all") request.set_cues(cues == "shape" ? v1::RecognizeRequest::SHAPE : v1::RecognizeRequest::TEXTURE);
  const auto response = client.Call<v1::RecognizeResponse>("Recognize", request);
  if (absl::IsInvalidArgument(response.status()))
    return line.set_error(absl::StrCat(line.image(), ": ", response.status().message())), line;
  RETURN_IF_ERROR(response.status());
  *line.mutable_detections() = response->detections();
  return line;
}

void AddRows(const v1::RecognizedImage& line, Table& table) {
  if (line.detections().empty()) table.push_back({line.image(), "nothing"});
  for (const v1::Detection& found : line.detections()) {
    const v1::Box& box = found.box();
    table.push_back({line.image(), found.has_concept_id() ? found.concept_id() : "unknown", found.name(),
                     Score(found.score()),
                     absl::StrFormat("%d,%d %dx%d", box.x(), box.y(), box.width(), box.height())});
  }
}

absl::Status Annotate(const Path& path, const v1::RecognizedImage& line, Annotator& annotator,
                      std::map<std::string, int>& uses) {
  ASSIGN_OR_RETURN(const cv::Mat picture, ReadImage(path));
  std::vector<Label> labels;
  for (const v1::Detection& detection : line.detections()) labels.push_back(ToLabel(detection));
  const int use = ++uses[path.stem()];
  return annotator.Write(Annotated(picture, labels),
                         absl::StrCat(path.stem().string(), use > 1 ? absl::StrCat("-", use) : ""));
}

absl::Status Recognize(const Command& command, const Flags& flags, const std::vector<ImageFile>& files,
                       const Client& client) {
  Annotator annotator(flags.annotate, 2);
  std::map<std::string, int> uses;
  Table table = {{"IMAGE", "CONCEPT", "NAME", "SCORE", "BOX"}};
  const auto ask = [&](size_t i) { return RecognizeFile(client, files[i].colour, flags.cues); };
  ASSIGN_OR_RETURN(
      const size_t skipped,
      ForEachImage(files.size(), true, command.json(), ask, [&](size_t i, const v1::RecognizedImage& line) {
        AddRows(line, table);
        return flags.annotate.empty() ? absl::OkStatus() : Annotate(files[i].colour, line, annotator, uses);
      }));
  if (!command.json()) PrintTable(table);
  RETURN_IF_ERROR(annotator.Finish());
  return SkippedInput(skipped, "image");
}

}  // namespace

void AddRecognize(Command& program) {
  Command& command = program.Add("recognize", "Find and name the objects in pictures",
                                 "koalition recognize --data-dir team photo.jpg more-photos/");
  auto& flags = command.Keep<Flags>();
  command.Option("IMAGE", "", flags.images, "Pictures, or folders of them; each stands alone", Command::kRequired);
  flags.target.AddTo(command);
  command.Choice("--cues", {"all", "shape", "texture"}, flags.cues, "Which cues decide");
  command.Option("--annotate", "OUT", flags.annotate, "Write annotated pictures to a folder, a video, or one picture");
  command.Run([&]() -> absl::Status {
    ASSIGN_OR_RETURN(const std::vector<ImageFile> paths, ImagePaths(flags.images));
    RETURN_IF_ERROR(Require(paths.size() == 1 || !HasImageExtension(flags.annotate),
                            "--annotate needs a folder or a video for several images"));
    RETURN_IF_ERROR(Annotator::CheckSpares(flags.annotate, paths[0].colour));
    return flags.target.With([&](const Client& client) { return Recognize(command, flags, paths, client); });
  });
}

}  // namespace koalition
