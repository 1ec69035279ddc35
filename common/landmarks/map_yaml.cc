#include <yaml-cpp/yaml.h>

#include <opencv2/core.hpp>
#include <set>
#include <string>

#include "common/base/status.h"
#include "common/base/text.h"
#include "common/landmarks/topological_map.h"
#include "common/motion/yaml_file.h"

namespace koalition {

namespace {

absl::Status CheckKeys(const YAML::Node& node, const std::set<std::string>& known) {
  for (const auto& entry : node) {
    const auto key = entry.first.as<std::string>();
    RETURN_IF_ERROR(Require(known.contains(key), "line ", entry.first.Mark().line + 1, ": unknown key '", key, "'"));
  }
  return absl::OkStatus();
}

absl::StatusOr<Edge> ReadEdge(const YAML::Node& node) {
  RETURN_IF_ERROR(
      CheckKeys(node, {"from", "to", "heading_degrees", "distance_meters", "turn_degrees", "driven_meters"}));
  RETURN_IF_ERROR(RequireKeys(node, {"from", "to", "heading_degrees", "distance_meters", "turn_degrees"}));
  const auto distance = node["distance_meters"].as<double>();
  const Edge edge{
      node["from"].as<std::string>(),
      node["to"].as<std::string>(),
      {Direction(Radians(node["heading_degrees"].as<double>())) * distance, Radians(node["turn_degrees"].as<double>())},
      node["driven_meters"] ? node["driven_meters"].as<double>() : distance};
  RETURN_IF_ERROR(Check(edge));
  return edge;
}

}  // namespace

std::string ToYaml(const TopologicalMap& map) {
  YAML::Emitter out;
  out << YAML::BeginMap << "version" << 1 << "landmarks" << YAML::BeginSeq;
  for (const auto& [name, place] : map.places) {
    out << YAML::Flow << YAML::BeginMap << "name" << YAML::DoubleQuoted << name;
    if (!place.empty()) out << "place" << YAML::DoubleQuoted << place;
    out << YAML::EndMap;
  }
  out << YAML::EndSeq << "edges" << YAML::BeginSeq;
  for (const Edge& edge : map.edges) {
    out << YAML::Flow << YAML::BeginMap << "from" << YAML::DoubleQuoted << edge.from << "to" << YAML::DoubleQuoted
        << edge.to;
    out << "heading_degrees" << cv::format("%.1f", Degrees(Bearing(edge.step.at))) << "distance_meters"
        << cv::format("%.2f", Length(edge.step.at));
    out << "turn_degrees" << cv::format("%.1f", Degrees(edge.step.heading)) << "driven_meters"
        << cv::format("%.1f", edge.driven_meters) << YAML::EndMap;
  }
  out << YAML::EndSeq << YAML::EndMap << YAML::Newline;
  return out.c_str();
}

absl::StatusOr<TopologicalMap> ReadTopologicalMap(const Path& yaml) {
  TopologicalMap map;
  RETURN_IF_ERROR(ReadYaml(yaml, [&](const YAML::Node& root) {
    RETURN_IF_ERROR(CheckKeys(root, {"version", "landmarks", "edges"}));
    RETURN_IF_ERROR(Require(!root["version"] || root["version"].as<int>() == 1, "the map's version is not 1"));
    RETURN_IF_ERROR(Require(root["edges"] && root["edges"].IsSequence(), "it needs a list called edges"));
    for (const YAML::Node& node : root["landmarks"]) {
      RETURN_IF_ERROR(CheckKeys(node, {"name", "place"}));
      RETURN_IF_ERROR(RequireKeys(node, {"name"}));
      map.places[Printable(node["name"].as<std::string>())] =
          Printable(node["place"] && !node["place"].IsNull() ? node["place"].as<std::string>() : "");
    }
    for (const YAML::Node& node : root["edges"]) {
      ASSIGN_OR_RETURN(const Edge edge, ReadEdge(node));
      map.places.insert({{edge.from, ""}, {edge.to, ""}});
      map.edges.push_back(edge);
    }
    return absl::OkStatus();
  }));
  return map;
}

}  // namespace koalition
