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
    if (goal_) {
      if (!navigator_.arrived()) given_up_.push_back(*goal_);
      goal_.reset();
      return Velocity();
    }
    resting_until_seconds_ = situation.seconds + kRestSeconds;
    return std::nullopt;
  }

  std::string Activity() const override { return "exploring"; }
  std::optional<Point> Goal() const override { return goal_; }

 private:
  std::vector<Point> Choose(const Situation& situation, const Planner& planner) {
    const cv::Rect bounds = situation.map.bounds();
    cv::Mat_<uchar> open(bounds.size());
    const FloorMap::Cell* cells = situation.map.Find(bounds.tl());
    for (int i = 0; i < bounds.area(); ++i) open(i) = IsOpen(cells[i]) ? 255 : 0;
    for (const Point point : given_up_) cv::circle(open, FloorMap::CellOf(point) - bounds.tl(), 7, 0, cv::FILLED);
    // A gap too small to hide an object is not worth the trip.
    cv::Mat_<uchar> goals;
    cv::erode(open, goals, cv::Mat::ones(5, 5, CV_8U));

    const std::vector<Point> way = planner.Search(situation.pose.at, [&](cv::Point cell) -> std::optional<double> {
      if (goals(cell - bounds.tl()) == 0) return std::nullopt;
      const Point at = FloorMap::CentreOf(cell);
      double price = 0.4 * std::abs(situation.pose.TurnTo(at));
      // Changing its mind each second would get it nowhere.
      if (goal_) price += std::min(1.5, 0.5 * Length(at - *goal_));
      for (const Teammate& teammate : situation.teammates) price += 2 * std::max(0.0, 4 - Length(at - teammate.goal));
      return price;
    });
    goal_ = way.empty() ? std::nullopt : std::optional(way.back());
    return way;
  }

  Navigator navigator_;
  std::optional<Point> goal_;
  std::vector<Point> given_up_;
  double resting_until_seconds_ = 0;
};

}  // namespace

std::unique_ptr<Behaviour> MakeTeamExplorer() { return std::make_unique<TeamExplorer>(); }

}  // namespace koalition
