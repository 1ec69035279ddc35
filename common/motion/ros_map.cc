#include "common/motion/ros_map.h"

#include <yaml-cpp/yaml.h>

#include <cmath>
#include <string>
#include <vector>

#include "common/motion/yaml_file.h"
#include "common/vision/image_io.h"

namespace koalition {

absl::StatusOr<RosMap> ReadRosMap(const Path& yaml) {
  constexpr int kUnknownGrey = 205;
  RosMap map;
  RETURN_IF_ERROR(ReadYaml(yaml, [&](const YAML::Node& root) {
    RETURN_IF_ERROR(RequireKeys(root, {"image", "resolution", "origin", "negate", "occupied_thresh", "free_thresh"}));
    map.cell_meters = root["resolution"].as<double>();
    RETURN_IF_ERROR(Require(map.cell_meters >= 0.001 && map.cell_meters <= 1, "resolution must be from 0.001 to 1"));
    const auto origin = root["origin"].as<std::vector<double>>();
    RETURN_IF_ERROR(Require(origin.size() == 3 && IsSound({origin[0], origin[1]}) && std::isfinite(origin[2]),
                            "origin must be [x, y, yaw]"));
    map.origin = {{origin[0], origin[1]}, origin[2]};
    ASSIGN_OR_RETURN(const cv::Mat picture, ReadImage(yaml.parent_path() / root["image"].as<std::string>()));
    cv::Mat grey;
    cv::transform(picture, grey, cv::Matx13d::all(1.0 / 3));
    cv::flip(grey, grey, 0);
    const double limit = root["free_thresh"].as<double>();
    if (root["mode"].as<std::string>("") == "raw") {
      map.free = grey < 100 * limit;
    } else if (root["negate"].as<bool>(false) || root["negate"].as<int>(0) != 0) {
      map.free = grey < 255 * limit;
    } else {
      // Nav2 saves a threshold under which its own grey for "unknown" would count as free.
      map.free = (grey > 255 * (1 - limit)) & (grey != kUnknownGrey);
    }
    return absl::OkStatus();
  }));
  return map;
}

}  // namespace koalition
