#include "common/motion/scan_match.h"

#include <cmath>
#include <optional>
#include <utility>
#include <vector>

namespace koalition {
namespace {

struct Wall {
  Point at;
  Point normal;
};

// The line through the mapped surfaces round a point, if they form one.
std::optional<Wall> WallNear(const FloorMap& map, Point at) {
  constexpr double kThicknessMeters = 0.025;
  Point mean;
  double xx = 0, xy = 0, yy = 0, weight = 0;
  int count = 0;
  for (int i = 0; i < 25; ++i) {
    const FloorMap::Cell* cell = map.Find(FloorMap::CellOf(at) + cv::Point(i % 5 - 2, i / 5 - 2));
    if (cell == nullptr || !cell->blocked()) continue;
    const Point offset = Point(cell->surface) - at;
    mean += offset * cell->hits;
    xx += offset.x * offset.x * cell->hits;
    xy += offset.x * offset.y * cell->hits;
    yy += offset.y * offset.y * cell->hits;
    weight += cell->hits;
    ++count;
  }
  if (count < 3) return std::nullopt;
  mean /= weight;
  xx = xx / weight - mean.x * mean.x;
  xy = xy / weight - mean.x * mean.y;
  yy = yy / weight - mean.y * mean.y;
  const double spread = std::hypot(xx - yy, 2 * xy);
  if ((xx + yy - spread) / 2 > kThicknessMeters * kThicknessMeters || spread < 0.004) return std::nullopt;
  return Wall{at + mean, Direction(std::atan2(2 * xy, xx - yy) / 2 + kPi / 2)};
}

}  // namespace

// Point-to-line ICP (Censi 2008), with the prediction as a prior.
Pose MatchScan(const FloorMap& map, const Scan& scan, const Pose& predicted, const Pose& step) {
  if (Length(step.at) + std::abs(step.heading) == 0) return predicted;
  std::vector<std::pair<Point, Wall>> pairs;
  for (const Scan::Ray& ray : scan.rays) {
    const std::optional<Wall> wall = ray.hit ? WallNear(map, predicted.ToWorld(ray.end)) : std::nullopt;
    if (wall) pairs.emplace_back(ray.end, *wall);
  }
  const double slide = 0.002 + 0.08 * Length(step.at);
  const double twist = 0.001 + 0.08 * std::abs(step.heading) + 0.03 * Length(step.at);
  const cv::Matx33d prior = cv::Matx33d::diag({1 / (slide * slide), 1 / (slide * slide), 1 / (twist * twist)});
  Pose pose = predicted;
  for (int round = 0; round < 4; ++round) {
    cv::Matx33d normal = prior;
    cv::Vec3d gradient =
        prior * cv::Vec3d(pose.at.x - predicted.at.x, pose.at.y - predicted.at.y, pose.heading - predicted.heading);
    for (const auto& [end, wall] : pairs) {
      const Point point = pose.ToWorld(end);
      const double miss = wall.normal.dot(point - wall.at);
      const double noise = 0.02 + 0.002 * end.dot(end);
      const double weight = 1 / (noise * noise + miss * miss);
      const cv::Vec3d slope(wall.normal.x, wall.normal.y, (point - pose.at).cross(wall.normal));
      normal += weight * slope * slope.t();
      gradient += weight * miss * slope;
    }
    const cv::Vec3d change = normal.solve(gradient, cv::DECOMP_CHOLESKY);
    pose = {pose.at - Point(change[0], change[1]), pose.heading - change[2]};
  }
  return {pose.at, Wrapped(pose.heading)};
}

}  // namespace koalition
