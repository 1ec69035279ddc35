#include "common/motion/planner.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <optional>
#include <queue>
#include <utility>
#include <vector>

namespace koalition {

Planner::Planner(const FloorMap& map, double radius_meters, const std::vector<Point>& movers)
    : bounds_(map.bounds()), margin_meters_(radius_meters + 0.08), toll_(bounds_.size()) {
  if (bounds_.empty()) return;
  cv::Mat_<uchar> free(bounds_.size());
  const FloorMap::Cell* cell = map.Find(bounds_.tl());
  for (int i = 0; i < bounds_.area(); ++i, ++cell) {
    const bool unseen = cell->evidence == 0 && !cell->covered;
    free(i) = cell->blocked() ? 0 : 1;
    toll_(i) = !unseen ? 1.0F : cell->team_blocked ? 200.0F : cell->team_covered ? 1.2F : 2.5F;
  }
  cv::distanceTransform(free, clearance_, cv::DIST_L2, 5);
  clearance_ *= FloorMap::kCellMeters;
  for (const Point mover : movers) {
    const cv::Point at = FloorMap::CellOf(mover) - bounds_.tl();
    const cv::Rect near = Grown({at, cv::Size(1, 1)}, 7) & cv::Rect({}, bounds_.size());
    for (int i = 0; i < near.area(); ++i) {
      const cv::Point place = near.tl() + cv::Point(i % near.width, i / near.width);
      toll_(place) += static_cast<float>(5 * std::max(0.0, 7 - cv::norm(place - at)));
    }
  }
}

double Planner::Clearance(Point at) const {
  const cv::Point cell = FloorMap::CellOf(at);
  return bounds_.contains(cell) ? clearance_(cell - bounds_.tl()) : 0;
}

// Dijkstra's algorithm.
std::vector<Point> Planner::Search(Point from, const Price& price) const {
  const cv::Rect inner = Grown({{}, bounds_.size()}, -1);
  const cv::Point start = FloorMap::CellOf(from) - bounds_.tl();
  if (!inner.contains(start)) return {};
  const auto margin = static_cast<float>(margin_meters_);
  cv::Mat_<float> costs(bounds_.size(), 1e9F);
  cv::Mat_<cv::Point> previous(bounds_.size());
  using Entry = std::pair<float, int>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> open;
  open.emplace(costs(start) = 0, start.y * costs.cols + start.x);
  std::optional<cv::Point> best;
  for (double least = 1e9; !open.empty() && open.top().first < least;) {
    const auto [cost, index] = open.top();
    open.pop();
    const cv::Point cell(index % costs.cols, index / costs.cols);
    if (cost > costs(cell)) continue;
    if (const std::optional<double> extra = price(cell + bounds_.tl())) {
      if (cost + *extra < least) least = cost + *extra, best = cell;
      continue;
    }
    for (int i = 0; i < 9; ++i) {
      const cv::Point next = cell + cv::Point(i % 3 - 1, i / 3 - 1);
      // A robot that is too near something may still move away from it.
      if (!inner.contains(next) || (clearance_(next) < margin && clearance_(next) <= clearance_(cell))) continue;
      const float nearness = std::max(0.0F, margin + 0.25F - clearance_(next));
      const float total = cost + (i % 2 == 0 ? 0.1414F : 0.1F) * (toll_(next) + 10 * nearness);
      if (total >= costs(next)) continue;
      previous(next) = cell;
      open.emplace(costs(next) = total, next.y * costs.cols + next.x);
    }
  }
  if (!best) return {};
  std::vector<Point> way = {FloorMap::CentreOf(*best + bounds_.tl())};
  while (*best != start) way.push_back(FloorMap::CentreOf((*best = previous(*best)) + bounds_.tl()));
  std::ranges::reverse(way);
  return way;
}

std::vector<Point> Planner::Route(Point from, Point to, double tolerance_meters) const {
  return Search(from, [&](cv::Point cell) {
    return Length(FloorMap::CentreOf(cell) - to) <= tolerance_meters ? std::optional(0.0) : std::nullopt;
  });
}

}  // namespace koalition
