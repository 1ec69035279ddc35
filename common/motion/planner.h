#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "common/motion/floor_map.h"

namespace koalition {

// Finds ways over a map as it is at one moment. Floor that nobody has seen counts as free, at a price.
class Planner {
 public:
  // `movers` are other robots, which it keeps clear of if it can.
  Planner(const FloorMap& map, double radius_meters, const std::vector<Point>& movers);

  // The distance to the nearest obstacle.
  double Clearance(Point at) const;
  bool Fits(Point at) const { return Clearance(at) >= margin_meters_; }

  // `price` says what it costs to end in a cell, in metres from 0 up, or nothing if that cell is no goal. Returns the
  // way to the goal for which that and the way cost least; empty if none can be reached.
  using Price = std::function<std::optional<double>(cv::Point cell)>;
  std::vector<Point> Search(Point from, const Price& price) const;

  // The way to within `tolerance_meters` of a point.
  std::vector<Point> Route(Point from, Point to, double tolerance_meters) const;

 private:
  const cv::Rect bounds_;
  const double margin_meters_;
  cv::Mat_<float> clearance_;
  cv::Mat_<float> toll_;  // For each metre through a cell.
};

}  // namespace koalition
