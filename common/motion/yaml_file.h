#pragma once

#include <functional>

#include "common/base/files.h"

namespace YAML {
class Node;
}

namespace koalition {

// Parses a YAML mapping of at most 16 MiB, and gives it to `read`. yaml-cpp's exceptions become errors that name the
// file.
absl::Status ReadYaml(const Path& path, const std::function<absl::Status(const YAML::Node&)>& read);

// Names the first of `keys` that `node` lacks.
absl::Status RequireKeys(const YAML::Node& node, std::initializer_list<const char*> keys);

}  // namespace koalition
