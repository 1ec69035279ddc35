#include "common/motion/yaml_file.h"

#include <yaml-cpp/yaml.h>

#include <string>

namespace koalition {

absl::Status ReadYaml(const Path& path, const std::function<absl::Status(const YAML::Node&)>& read) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path, 16 << 20));
  try {
    return About(path.string(), read(YAML::Load(text)));
  } catch (const YAML::Exception& error) {
    return Require(false, path.string(), error.mark.is_null() ? "" : absl::StrCat(", line ", error.mark.line + 1), ": ",
                   error.msg);
  }
}

absl::Status RequireKeys(const YAML::Node& node, std::initializer_list<const char*> keys) {
  for (const char* key : keys) RETURN_IF_ERROR(Require(node.IsMap() && node[key], "the key '", key, "' is missing"));
  return absl::OkStatus();
}

}  // namespace koalition
