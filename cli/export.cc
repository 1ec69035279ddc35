#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/target.h"
#include "common/api/detections.h"
#include "common/api/json.h"
#include "common/base/text.h"
#include "koalition/v1/cli.pb.h"

namespace koalition {

namespace {

struct Flags {
  Target target;
  std::string folder;
  std::vector<std::string> images;
};

// A spreadsheet takes a cell that starts with one of these signs for a formula.
std::string Cell(const std::string& text) {
  return absl::StrCat("\"", text.find_first_of("=+-@") == 0 ? "'" : "", absl::StrReplaceAll(text, {{"\"", "\"\""}}),
                      "\"");
}

absl::Status WriteJson(const Path& path, const google::protobuf::Message& message) {
  ASSIGN_OR_RETURN(const std::string json, ToJson(message));
  return WriteFile(path, json + '\n');
}

absl::StatusOr<size_t> ExportConcepts(const Client& client, const Path& folder) {
  ASSIGN_OR_RETURN(const auto all, client.ListAll<v1::ListConceptsResponse>("ListConcepts", v1::ListConceptsRequest()));
  std::string csv = "\xEF\xBB\xBFid,name,sightings,robots,last_seen\r\n";  // By the mark, Excel knows UTF-8.
  for (const v1::Concept& listed : all.concepts()) {
    v1::GetConceptRequest request;
    request.set_concept_id(listed.id());
    request.set_contact_sheet(true);
    ASSIGN_OR_RETURN(const auto drawn, client.Call<v1::Concept>("GetConcept", request));
    if (!drawn.contact_sheet().empty())
      RETURN_IF_ERROR(WriteFile(folder / Path(listed.id() + ".jpg").filename(), drawn.contact_sheet()));
    std::set<std::string> robots;
    std::string latest;
    for (const v1::Sighting& sighting : listed.sightings())
      robots.insert(sighting.robot()), latest = std::max(latest, sighting.time());
    absl::StrAppend(&csv, Cell(listed.id()), ",", Cell(listed.name()), ",",
                    listed.sightings_size() + listed.retired_sightings(), ",", Cell(absl::StrJoin(robots, "|")), ",",
                    Cell(latest), "\r\n");
  }
  RETURN_IF_ERROR(WriteFile(folder / "concepts.csv", csv));
  RETURN_IF_ERROR(WriteJson(folder / "concepts.json", all));
  return all.concepts_size();
}

absl::Status AddImage(const Client& client, const Path& path, v1::Coco& coco) {
  v1::RecognizeRequest request;
  ASSIGN_OR_RETURN(*request.mutable_image(), ReadFile(path, kMaxImageBytes));
  const absl::StatusOr<cv::Mat> picture = DecodeImage(request.image());
  RETURN_IF_ERROR(About(path.string(), picture.status()));
  ASSIGN_OR_RETURN(const auto response, client.Call<v1::RecognizeResponse>("Recognize", request));
  v1::Coco::Image& image = *coco.add_images();
  image.set_id(coco.images_size());
  image.set_file_name(Printable(path.string()));
  image.set_width(picture->cols);
  image.set_height(picture->rows);
  for (const v1::Detection& found : response.detections()) {
    if (!found.has_concept_id()) continue;
    const auto id =
        static_cast<int>(std::ranges::find(coco.categories(), DetectionName(found), &v1::Coco::Category::name) -
                         coco.categories().begin()) +
        1;
    if (id > coco.categories_size()) coco.add_categories()->set_name(DetectionName(found));
    coco.mutable_categories(id - 1)->set_id(id);
    v1::Coco::Annotation& annotation = *coco.add_annotations();
    annotation.set_id(coco.annotations_size());
    annotation.set_image_id(image.id());
    annotation.set_category_id(id);
    const cv::Rect box = cv::Rect(found.box().x(), found.box().y(), found.box().width(), found.box().height()) &
                         cv::Rect({}, picture->size());
    for (const int value : {box.x, box.y, box.width, box.height}) annotation.add_bbox(value);
    annotation.set_area(box.area());
    annotation.set_score(found.score());
  }
  return absl::OkStatus();
}

absl::Status Export(const Command& command, const Flags& flags, const Client& client) {
  const Path folder = flags.folder;
  ASSIGN_OR_RETURN(const std::vector<ImageFile> files, ImagePaths(flags.images));
  std::error_code error;
  RETURN_IF_ERROR(
      Require(!Exists(folder) || is_empty(folder, error), flags.folder, " is not empty; choose a new folder"));
  v1::Coco coco;
  for (const ImageFile& file : files) RETURN_IF_ERROR(AddImage(client, file.colour, coco));
  RETURN_IF_ERROR(MakeFolder(folder));
  if (!files.empty()) RETURN_IF_ERROR(WriteJson(folder / "detections.json", coco));
  ASSIGN_OR_RETURN(const size_t concepts, ExportConcepts(client, folder));
  PrintOutcome(command, absl::StrCat("wrote ", Counted(concepts, "concept"),
                                     files.empty() ? "" : " and " + Counted(coco.annotations_size(), "detection"),
                                     " to ", flags.folder));
  return absl::OkStatus();
}

}  // namespace

void AddExport(Command& program) {
  Command& command =
      program.Add("export", "Write the concepts as pictures, JSON and CSV, and detections in COCO format",
                  "koalition export out/ photos/ --data-dir team");
  auto& flags = command.Keep<Flags>();
  command.Option("FOLDER", "", flags.folder, "A new one", Command::kRequired);
  command.Option("IMAGE", "", flags.images, "Pictures, or folders of them, in which to detect objects");
  flags.target.AddTo(command);
  command.Run([&] { return flags.target.With([&](const Client& client) { return Export(command, flags, client); }); });
}

}  // namespace koalition
