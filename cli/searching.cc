#include "cli/searching.h"

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "cli/batch.h"
#include "common/api/detections.h"
#include "common/base/text.h"
#include "koalition/v1/cli.pb.h"
#include "robot_agent/annotator.h"

namespace koalition {

namespace {

// A picture that cannot be read is no failure of the call: the line says why.
absl::StatusOr<v1::RecognizedImage> SearchFile(const Client& client, const Path& path, const Searching::Ask& ask) {
  v1::RecognizedImage line;
  line.set_image(Printable(path.string()));
  absl::StatusOr<std::string> bytes = ReadFile(path, kMaxImageBytes);
  if (!bytes.ok()) return line.set_error(Printable(bytes.status().message())), line;
  const absl::StatusOr<v1::RecognizeResponse> response = ask(client, *std::move(bytes));
  if (absl::IsInvalidArgument(response.status()))
    return line.set_error(absl::StrCat(line.image(), ": ", response.status().message())), line;
  RETURN_IF_ERROR(response.status());
  *line.mutable_detections() = response->detections();
  return line;
}

void AddRows(const v1::RecognizedImage& line, bool concepts, Table& table) {
  if (line.detections().empty()) table.push_back({line.image(), "nothing"});
  for (const v1::Detection& found : line.detections()) {
    const v1::Box& box = found.box();
    table.push_back({line.image(), found.name(), Score(found.score()),
                     absl::StrFormat("%d,%d %dx%d", box.x(), box.y(), box.width(), box.height())});
    if (concepts)
      table.back().insert(table.back().begin() + 1, found.has_concept_id() ? found.concept_id() : "unknown");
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

}  // namespace

void Searching::AddTo(Command& command, bool concepts, Ask ask) {
  command.Option("IMAGE", "", images, "Pictures, or folders of them; each stands alone", Command::kRequired);
  target.AddTo(command);
  command.Option("--annotate", "OUT", annotate, "Write annotated pictures to a folder, a video, or one picture");
  command.Run([this, &command, concepts, ask = std::move(ask)]() -> absl::Status {
    ASSIGN_OR_RETURN(const std::vector<ImageFile> files, ImagePaths(images));
    RETURN_IF_ERROR(Require(files.size() == 1 || !HasImageExtension(annotate),
                            "--annotate needs a folder or a video for several images"));
    RETURN_IF_ERROR(Annotator::CheckSpares(annotate, files[0].colour));
    return target.With([&](const Client& client) {
      Annotator annotator(annotate, 2);
      std::map<std::string, int> uses;
      Table table = {{"IMAGE", "NAME", "SCORE", "BOX"}};
      if (concepts) table[0].insert(table[0].begin() + 1, "CONCEPT");
      const auto search = [&](size_t i) { return SearchFile(client, files[i].colour, ask); };
      const auto take = [&](size_t i, const v1::RecognizedImage& line) {
        AddRows(line, concepts, table);
        return annotate.empty() ? absl::OkStatus() : Annotate(files[i].colour, line, annotator, uses);
      };
      ASSIGN_OR_RETURN(const size_t skipped, ForEachImage(files.size(), true, command.json(), search, take));
      if (!command.json()) PrintTable(table);
      RETURN_IF_ERROR(annotator.Finish());
      return SkippedInput(skipped, "image");
    });
  });
}

}  // namespace koalition
