#include "common/places/labelled.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "common/base/status.h"
#include "common/base/text.h"
#include "common/places/room_table.h"

namespace koalition {

namespace {

absl::StatusOr<std::vector<Labelled>> ReadRobotVision(const Path& folder, const Path& labels) {
  ASSIGN_OR_RETURN(const std::vector<std::string> lines, ReadLines(labels, 16 << 20));
  std::vector<Labelled> frames;
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string line(absl::StripAsciiWhitespace(lines[i]));
    if (line.empty()) continue;
    const size_t name_end = line.find_first_of(": \t");
    const size_t label = line.find_first_not_of(": \t", name_end);
    RETURN_IF_ERROR(Require(label != std::string::npos && CheckName(line.substr(label)).ok(), labels.string(),
                            ", line ", i + 1, ": expected a file and a place, such as rgb_139.jpg: Corridor"));
    const Path file = folder / "std_cam" / Path(line.substr(0, name_end)).filename();
    frames.push_back({line.substr(label), "", file, {file}});
  }
  RETURN_IF_ERROR(Require(!frames.empty(), labels.string(), " has no labels"));
  std::ranges::stable_sort(frames, NaturalLess, &Labelled::title);
  for (size_t i = 0; i < frames.size(); ++i)
    frames[i].clip = i > 0 && frames[i - 1].place == frames[i].place ? frames[i - 1].clip : frames[i].title;
  return frames;
}

void AddClips(const std::string& place, const std::vector<ImageFile>& files, std::vector<Labelled>& frames) {
  const auto series = [](const ImageFile& file) {
    const std::string name = file.colour.stem();
    return name.substr(0, name.find_last_not_of("0123456789", name.find_last_of("0123456789")) + 1);
  };
  std::map<std::string, int> counts;
  for (const ImageFile& file : files) ++counts[series(file)];
  for (const ImageFile& file : files)
    frames.push_back(
        {place, file.colour.parent_path() / (counts[series(file)] >= 5 ? series(file) : ""), file.colour, file});
}

}  // namespace

absl::StatusOr<std::vector<Labelled>> ReadLabelled(const Path& path) {
  if (std::error_code error; !std::filesystem::is_directory(path, error)) return ReadRoomTable(path);
  if (const Path labels = path / "locations" / "rgb.txt"; Exists(labels)) return ReadRobotVision(path, labels);
  ASSIGN_OR_RETURN(const std::vector<Path> places, ListFolders(path));
  RETURN_IF_ERROR(Require(!places.empty(), path.string(), " needs a folder of pictures for each place"));
  std::vector<Labelled> frames;
  for (const Path& place : places) {
    const std::string name(absl::StripAsciiWhitespace(place.filename().string()));
    RETURN_IF_ERROR(About(place.string(), CheckName(name)));
    ASSIGN_OR_RETURN(std::vector<Path> folders, ListFolders(place));
    folders.insert(folders.begin(), place);
    const size_t before = frames.size();
    for (const Path& folder : folders) {
      const absl::StatusOr<std::vector<ImageFile>> files = ListImages(folder);
      if (!absl::IsNotFound(files.status())) RETURN_IF_ERROR(files.status());
      if (files.ok()) AddClips(name, *files, frames);
    }
    RETURN_IF_ERROR(Require(frames.size() > before, place.string(), ": the folder holds no images"));
  }
  return frames;
}

}  // namespace koalition
