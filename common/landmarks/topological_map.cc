#include "common/landmarks/topological_map.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <map>
#include <opencv2/imgproc.hpp>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "common/base/status.h"
#include "common/base/text.h"

namespace koalition {

namespace {

// Dijkstra's algorithm. Each landmark that can be reached, nearest first, as the last edge of the way to it.
std::vector<Edge> ShortestWays(const std::vector<Edge>& edges, const std::string& from,
                               const std::set<std::pair<std::string, std::string>>& blocked) {
  std::multimap<std::string, Edge> leaving;
  for (const Edge& edge : edges) {
    if (!blocked.contains(edge.Ends())) leaving.insert({{edge.from, edge}, {edge.to, edge.Reversed()}});
  }
  std::vector<Edge> ways;
  std::set<std::string> reached;
  for (std::multimap<double, Edge> open = {{0, {from, from}}}; !open.empty(); open.erase(open.begin())) {
    const auto& [cost, edge] = *open.begin();
    if (!reached.insert(edge.to).second) continue;
    ways.push_back(edge);
    // Error grows faster than distance, so two short edges are better than one long one.
    for (auto [next, end] = leaving.equal_range(edge.to); next != end; ++next)
      open.emplace(cost + std::pow(1 + std::max(next->second.driven_meters, Length(next->second.step.at)), 1.3),
                   next->second);
  }
  return ways;
}

std::map<std::string, Pose> LayOut(const TopologicalMap& map) {
  std::map<std::string, Pose> poses;
  double left = 0;
  for (const auto& [first, place] : map.places) {
    if (poses.contains(first)) continue;
    std::map<std::string, Pose> part;
    for (const Edge& edge : ShortestWays(map.edges, first, {})) part[edge.to] = part[edge.from].Then(edge.step);
    const auto x = [](const auto& entry) { return entry.second.at.x; };
    const double shift = left - x(*std::ranges::min_element(part, {}, x));
    for (const auto& [name, pose] : part)
      poses[name] = {pose.at + Point(shift, 0), pose.heading}, left = std::max(left, pose.at.x + shift + 3);
  }
  return poses;
}

}  // namespace

absl::Status Check(const Edge& edge) {
  RETURN_IF_ERROR(CheckName(edge.from));
  RETURN_IF_ERROR(CheckName(edge.to));
  return Require(edge.from != edge.to && Length(edge.step.at) <= 200 && std::isfinite(edge.step.heading) &&
                     edge.driven_meters >= 0 && edge.driven_meters <= 1000,
                 "the edge from '", edge.from, "' to '", edge.to, "' must join two landmarks at most 200 m apart");
}

std::vector<Edge> TopologicalMap::Typical(const std::vector<Edge>& measured) {
  std::map<std::pair<std::string, std::string>, std::vector<Edge>> pairs;
  for (const Edge& edge : measured) pairs[edge.Ends()].push_back(edge.from < edge.to ? edge : edge.Reversed());
  std::vector<Edge> edges;
  for (const auto& pair : pairs) {
    edges.push_back(std::ranges::min(pair.second, {}, [&](const Edge& edge) {
      double apart = 0.01 * edge.driven_meters;
      for (const Edge& other : pair.second) apart += Length(edge.step.at - other.step.at);
      return apart;
    }));
  }
  return edges;
}

std::optional<std::deque<Edge>> TopologicalMap::Route(
    const std::string& from, const std::set<std::string>& goals,
    const std::set<std::pair<std::string, std::string>>& blocked) const {
  const std::vector<Edge> ways = ShortestWays(edges, from, blocked);
  auto way = std::ranges::find_if(ways, [&](const Edge& edge) { return goals.contains(edge.to); });
  if (way == ways.end()) return std::nullopt;
  std::deque<Edge> route;
  for (; way != ways.begin(); way = std::ranges::find(ways, way->from, &Edge::to)) route.push_front(*way);
  return route;
}

cv::Mat TopologicalMap::Draw() const {
  const std::map<std::string, Pose> poses = LayOut(*this);
  std::vector<cv::Point2f> points = {{}};
  for (const auto& [name, pose] : poses) points.emplace_back(pose.at);
  const cv::Rect bounds = cv::boundingRect(points);
  const double scale = 900.0 / std::max({bounds.width, bounds.height, 6});
  cv::Mat picture(cvRound(bounds.height * scale) + 100, cvRound(std::max(420.0, bounds.width * scale)) + 240, CV_8UC3,
                  cv::Scalar::all(255));
  const auto pixel = [&](Point at) {
    return cv::Point(Point(at.x - bounds.x, bounds.br().y - at.y) * scale) + cv::Point(50, 40);
  };
  const auto write = [&](const std::string& text, cv::Point at, double size, int grey) {
    cv::putText(picture, text, at, cv::FONT_HERSHEY_SIMPLEX, size, cv::Scalar::all(grey), 1, cv::LINE_AA);
  };
  for (const Edge& edge : edges) {
    const std::array ends = {pixel(poses.at(edge.from).at), pixel(poses.at(edge.to).at)};
    cv::line(picture, ends[0], ends[1], cv::Scalar(235, 195, 150), 2, cv::LINE_AA);
    write(cv::format("%.1f m", Length(edge.step.at)), (ends[0] + ends[1]) / 2, 0.38, 130);
  }
  for (const auto& [name, pose] : poses) {
    cv::arrowedLine(picture, pixel(pose.at), pixel(pose.ToWorld({28 / scale, 0})), cv::Scalar(40, 110, 220), 2,
                    cv::LINE_AA, 0, 0.3);
    cv::circle(picture, pixel(pose.at), 6, cv::Scalar(40, 110, 220), cv::FILLED, cv::LINE_AA);
    write(places.at(name).empty() ? name : name + " (" + places.at(name) + ")", pixel(pose.at) + cv::Point(9, -9), 0.5,
          20);
  }
  write("Arrows show which way each faces. Parts that no edge joins are drawn side by side.", {8, picture.rows - 10},
        0.45, 130);
  return picture;
}

}  // namespace koalition
