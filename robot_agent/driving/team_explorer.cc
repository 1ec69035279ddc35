#include "robot_agent/driving/team_explorer.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <optional>
#include <string>
#include <vector>

#include "robot_agent/driving/navigator.h"

namespace koalition {
namespace {

bool IsOpen(const FloorMap::Cell& cell) {
  return !cell.covered && !cell.team_covered && !cell.blocked() && !cell.team_blocked;
}

class TeamExplorer : public Behaviour {
 public:
  std::optional<Velocity> Step(const Situation& situation) override {
    constexpr double kRestSeconds = 10;
    if (situation.seconds < resting_until_seconds_) return std::nullopt;
    const auto plan = [&](const Planner& planner) { return Choose(situation, planner); };
    if (const std::optional<Velocity> velocity = navigator_.Follow(situation, plan)) return velocity;
    if (goal_ && !parking_) {
      if (!navigator_.arrived()) given_up_.push_back(*goal_);
      goal_.reset();
      return Velocity();
    }
    parked_ = true;
    goal_.reset();
    resting_until_seconds_ = situation.seconds + kRestSeconds;
    return std::nullopt;
  }

  std::string Activity() const override { return "exploring"; }
  std::optional<Point> Goal() const override { return goal_; }

 private:
  // A robot that rests in a doorway would shut its teammates in.
  static std::vector<Point> WayToPark(const Situation& situation, const Planner& planner) {
    return planner.Search(situation.pose.at, [&](cv::Point cell) -> std::optional<double> {
      const bool open = situation.map.Find(cell)->covered && planner.Clearance(FloorMap::CentreOf(cell)) >= 0.9;
      return open ? std::optional(0.0) : std::nullopt;
    });
  }

  std::vector<Point> Choose(const Situation& situation, const Planner& planner) {
    const cv::Rect bounds = situation.map.bounds();
    cv::Mat_<uchar> open(bounds.size());
    const FloorMap::Cell* cells = situation.map.Find(bounds.tl());
    for (int i = 0; i < bounds.area(); ++i) open(i) = IsOpen(cells[i]) ? 255 : 0;
    for (const Point point : given_up_) cv::circle(open, FloorMap::CellOf(point) - bounds.tl(), 7, 0, cv::FILLED);
    // A gap too small to hide an object is not worth the trip.
    cv::Mat_<uchar> goals;
    cv::erode(open, goals, cv::Mat::ones(5, 5, CV_8U));

    std::vector<Point> way = planner.Search(situation.pose.at, [&](cv::Point cell) -> std::optional<double> {
      if (goals(cell - bounds.tl()) == 0) return std::nullopt;
      const Point at = FloorMap::CentreOf(cell);
      double price = 0.4 * std::abs(situation.pose.TurnTo(at));
      // Changing its mind each second would get it nowhere.
      if (goal_) price += std::min(1.5, 0.5 * Length(at - *goal_));
      for (const Teammate& teammate : situation.teammates) price += 2 * std::max(0.0, 4 - Length(at - teammate.goal));
      return price;
    });
    // Floor that lies behind a wall, as a teammate has seen it, is outside.
    const auto walled = [&](Point at) {
      const FloorMap::Cell& cell = *situation.map.Find(FloorMap::CellOf(at));
      return cell.team_blocked && cell.evidence == 0 && !cell.covered;
    };
    if (std::ranges::any_of(way, walled)) way.clear();
    parking_ = way.empty();
    parked_ &= parking_;
    if (parking_ && !parked_) way = WayToPark(situation, planner);
    goal_ = way.empty() ? std::nullopt : std::optional(way.back());
    return way;
  }

  Navigator navigator_;
  std::optional<Point> goal_;
  std::vector<Point> given_up_;
  double resting_until_seconds_ = 0;
  bool parking_ = false;
  bool parked_ = false;
};

}  // namespace

std::unique_ptr<Behaviour> MakeTeamExplorer() { return std::make_unique<TeamExplorer>(); }

}  // namespace koalition
