#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/vision/image_io.h"

namespace koalition {

// A picture or a room whose place is known.
struct Labelled {
  std::string place;
  std::string clip;   // Shared by the frames of one walk or visit.
  std::string title;  // The picture's path, or the table's path and row.
  ImageFile file;
  std::optional<std::vector<std::string>> objects;
};

// Reads any of these, in order:
// - A folder with a subfolder for each place. A folder inside that is one clip, and so are five or more files whose
// names
//   differ only in a last number.
// - RobotVision 2012's layout: std_cam/rgb_N.jpg, and locations/rgb.txt with lines such as "rgb_139.jpg: Corridor".
// - A table of rooms, as room_table.h has it.
absl::StatusOr<std::vector<Labelled>> ReadLabelled(const Path& path);

}  // namespace koalition
