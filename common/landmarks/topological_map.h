#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/files.h"
#include "common/motion/pose.h"

namespace koalition {

// A way between two landmarks. There is no compass, so it is measured from the first, which faces along x.
struct Edge {
  std::string from;
  std::string to;
  Pose step;
  double driven_meters = 0;

  Edge Reversed() const { return {to, from, step.Inverse(), driven_meters}; }
  std::pair<std::string, std::string> Ends() const { return std::minmax(from, to); }
};

struct TopologicalMap {
  static constexpr size_t kMaxEdges = 5000;

  // One edge for each pair of landmarks: of its measurements, the one that is nearest to the others.
  static std::vector<Edge> Typical(const std::vector<Edge>& measured);

  // The shortest way to any of `goals` without the `blocked` edges. Nothing if there is none.
  std::optional<std::deque<Edge>> Route(const std::string& from, const std::set<std::string>& goals,
                                        const std::set<std::pair<std::string, std::string>>& blocked = {}) const;

  // Lays each connected part out by its shortest edges.
  cv::Mat Draw() const;

  std::map<std::string, std::string> places;  // For every landmark, the kind of place before it; or empty.
  std::vector<Edge> edges;
};

std::string ToYaml(const TopologicalMap& map);
absl::StatusOr<TopologicalMap> ReadTopologicalMap(const Path& yaml);

absl::Status Check(const Edge& edge);

}  // namespace koalition
