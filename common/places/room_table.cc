#include "common/places/room_table.h"

#include <csv.h>

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "common/base/status.h"
#include "common/base/text.h"

namespace koalition {

namespace {

using Rows = std::vector<std::vector<std::string>>;

// Returns whether the quotes were all in order.
bool Parse(const std::string& text, char delimiter, Rows& rows) {
  rows = {{}};
  csv_parser parser{};
  csv_init(&parser, CSV_REPALL_NL | CSV_STRICT | CSV_STRICT_FINI);
  csv_set_delim(&parser, delimiter);
  csv_set_space_func(&parser, [](unsigned char letter) { return letter == ' ' ? 1 : 0; });
  const auto on_cell = [](void* cell, size_t size, void* out) {
    static_cast<Rows*>(out)->back().emplace_back(absl::StripAsciiWhitespace({static_cast<const char*>(cell), size}));
  };
  const auto on_row = [](int, void* out) { static_cast<Rows*>(out)->emplace_back(); };
  const bool whole = csv_parse(&parser, text.data(), text.size(), on_cell, on_row, &rows) == text.size() &&
                     csv_fini(&parser, on_cell, on_row, &rows) == 0;
  csv_free(&parser);
  return whole;
}

std::string Plain(const std::string& heading) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(heading), {{" ", ""}, {"_", ""}, {"-", ""}});
}

std::optional<size_t> Column(const std::vector<std::string>& header, const char* name) {
  const auto found = std::ranges::find(header, name, Plain);
  return found == header.end() ? std::nullopt : std::optional(found - header.begin());
}

absl::StatusOr<std::vector<Labelled>> ReadRooms(const Path& path, const Rows& rows, size_t header, bool need_places) {
  const size_t objects = *Column(rows[header], "objects");
  std::optional<size_t> place = Column(rows[header], "roomtype");
  if (!place) place = Column(rows[header], "place");
  RETURN_IF_ERROR(Require(place || !need_places, path.string(), " has no column called room_type or place"));
  std::map<std::string, std::string> spellings;
  std::vector<Labelled> rooms;
  for (size_t i = header + 1; i < rows.size(); ++i) {
    std::vector<std::string> row = rows[i];
    while (!row.empty() && row.back().empty()) row.pop_back();
    if (row.empty() || (objects < row.size() && Plain(row[objects]) == "objects")) continue;
    Labelled room{.title = absl::StrCat(path.string(), ", row ", i + 1)};
    RETURN_IF_ERROR(
        Require(row.size() <= rows[header].size(), room.title, " has more cells than the header; part objects with |"));
    row.resize(rows[header].size());
    room.objects = SplitObjects(row[objects]);
    for (const std::string& name : *room.objects) RETURN_IF_ERROR(About(room.title, CheckName(name)));
    if (need_places) {
      RETURN_IF_ERROR(About(absl::StrCat(room.title, ", ", rows[header][*place]), CheckName(row[*place])));
      room.place = spellings.try_emplace(absl::AsciiStrToLower(row[*place]), row[*place]).first->second;
    }
    rooms.push_back(std::move(room));
  }
  RETURN_IF_ERROR(Require(!rooms.empty(), path.string(), " has no rooms"));
  return rooms;
}

}  // namespace

absl::StatusOr<std::vector<Labelled>> ReadRoomTable(const Path& path, bool need_places) {
  ASSIGN_OR_RETURN(const std::vector<std::string> lines, ReadLines(path, 16 << 20));
  const std::string text = absl::StrJoin(lines, "\n");
  for (const char delimiter : {',', ';', '\t', '|'}) {
    Rows rows;
    const bool whole = Parse(text, delimiter, rows);
    const auto header = std::ranges::find_if(
        rows, [&](const auto& row) { return Column(row, "objects") && (row.size() > 1 || !need_places); });
    if (header == rows.end()) continue;
    RETURN_IF_ERROR(Require(whole, path.string(), ", row ", rows.size(), ": a quote is out of place, or never closed"));
    return ReadRooms(path, rows, header - rows.begin(), need_places);
  }
  return Require(false, path.string(), " needs a header with the columns room_type and objects");
}

bool HasTableExtension(const Path& path) {
  const std::string extension = absl::AsciiStrToLower(path.extension().string());
  return extension == ".csv" || extension == ".tsv" || extension == ".txt";
}

std::vector<std::string> SplitObjects(const std::string& cell) {
  std::vector<std::string> names;
  for (const absl::string_view name : absl::StrSplit(cell, absl::ByAnyChar("|,;\n"), absl::SkipWhitespace()))
    names.emplace_back(absl::StripAsciiWhitespace(name));
  return names;
}

}  // namespace koalition
