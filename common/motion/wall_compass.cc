#include "common/motion/wall_compass.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <vector>

namespace koalition {

namespace {

constexpr int kWallsToLearn = 60;
constexpr double kGate = Radians(12);

// The directions of the scan's straight stretches of a metre or so.
std::vector<double> WallDirections(const Scan& scan) {
  std::vector<double> directions;
  std::vector<cv::Point2f> stretch;
  for (const Scan::Ray& ray : scan.rays) {
    if (!ray.hit || (!stretch.empty() && Length(ray.end - Point(stretch.back())) > 0.3)) stretch.clear();
    if (!ray.hit) continue;
    stretch.emplace_back(ray.end);
    if (stretch.size() < 8 || Length(stretch.back() - stretch.front()) < 0.8) continue;
    cv::Vec4f line;
    cv::fitLine(stretch, line, cv::DIST_L2, 0, 0.01, 0.01);
    const Point along(line[0], line[1]);
    const auto on_it = [&](Point point) { return std::abs(along.cross(point - Point(line[2], line[3]))) < 0.03; };
    if (std::ranges::all_of(stretch, on_it)) directions.push_back(Bearing(along));
    stretch.clear();
  }
  return directions;
}

}  // namespace

double WallCompass::Correction(const Scan& scan, double heading) {
  double misses = 0;
  int count = 0;
  for (const double direction : WallDirections(scan)) {
    if (walls_ < kWallsToLearn) {
      sum_ += Direction(4 * (heading + direction));
      // Walls that disagree give no direction; start again.
      if (++walls_ == kWallsToLearn && Length(sum_) < 0.95 * kWallsToLearn) *this = {};
    } else if (const double miss = Wrapped(Bearing(sum_) - 4 * (heading + direction)) / 4; std::abs(miss) < kGate) {
      misses += miss;
      ++count;
    }
  }
  return misses / (count + 2);
}

}  // namespace koalition
