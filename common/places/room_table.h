#pragma once

#include <string>
#include <vector>

#include "common/places/labelled.h"

namespace koalition {

// Reads a table with commas, semicolons or tabs. Its header, which may follow a title, has a column "objects" and one
// called "room_type" or "place". A cell's objects are parted by bars, commas, semicolons or line ends.
absl::StatusOr<std::vector<Labelled>> ReadRoomTable(const Path& path, bool need_places = true);

bool HasTableExtension(const Path& path);

std::vector<std::string> SplitObjects(const std::string& cell);

}  // namespace koalition
