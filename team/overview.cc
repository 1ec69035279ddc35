#include "team/overview.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "simulator/paint.h"

namespace koalition {
namespace {

constexpr int kMapWidth = 960;
constexpr int kMapHeight = 600;

cv::Scalar RobotColour(size_t robot) { return Colour(215 + 135.0 * static_cast<double>(robot), 0.8, 0.85); }

void Caption(cv::Mat& picture, const std::string& text, const cv::Scalar& ground) {
  picture.rowRange(0, 22) = ground;
  cv::putText(picture, text, {6, 16}, cv::FONT_HERSHEY_SIMPLEX, 0.48, cv::Scalar::all(255), 1, cv::LINE_AA);
}

void DrawMap(const Simulation& simulation, const std::set<int>& learned, cv::Mat& picture) {
  const World& world = simulation.world();
  const cv::Rect floor = Grown(cv::boundingRect(world.building().free()), 6);
  const double zoom = std::min(1.0 * picture.cols / floor.width, (picture.rows - 22.0) / floor.height);
  const Point corner((picture.cols - zoom * floor.width) / 2 - zoom * floor.x,
                     (picture.rows + 22 + zoom * floor.height) / 2 + zoom * floor.y);
  cv::Mat mask;
  cv::warpAffine(world.building().free(), mask,
                 cv::Matx23d(zoom, 0, corner.x + zoom / 2, 0, -zoom, corner.y - zoom / 2), picture.size());
  picture.setTo(cv::Scalar(238, 242, 244), mask > 127);
  const double scale = zoom / Building::kCellMeters;
  const auto pixel = [&](Point at) {
    at -= world.building().extent().tl();
    return cv::Point(corner + Point(at.x, -at.y) * scale);
  };
  for (size_t i = 0; i < simulation.members().size(); ++i) {
    std::vector<cv::Point> trail;
    for (const auto& [believed, real] : simulation.members()[i].poses) trail.push_back(pixel(real.at));
    cv::polylines(picture, trail, false, RobotColour(i), 1, cv::LINE_AA);
    const Pose& pose = world.robots()[i].pose;
    cv::circle(picture, pixel(pose.at), cvCeil(World::kRobotRadiusMeters * scale), RobotColour(i), cv::FILLED,
               cv::LINE_AA);
    cv::line(picture, pixel(pose.at), pixel(pose.ToWorld({0.35, 0})), cv::Scalar::all(20), 2, cv::LINE_AA);
  }
  for (int i = 0; i < world.objects().size(); ++i) {
    const Thing& thing = world.objects()[i];
    cv::circle(picture, pixel(thing.pose.at), cvCeil(thing.appearance->radius_meters() * scale) + 1,
               learned.contains(i) ? cv::Scalar(70, 170, 50) : cv::Scalar::all(150), cv::FILLED, cv::LINE_AA);
  }
  Caption(picture,
          absl::StrFormat("%.0f s: the team has learned %d of %d objects (green)", simulation.seconds(), learned.size(),
                          world.objects().size()),
          cv::Scalar::all(24));
}

}  // namespace

cv::Mat DrawOverview(const Simulation& simulation, const std::set<int>& learned) {
  constexpr int kRows = 3;
  const cv::Size tile(kMapHeight / kRows * 4 / 3, kMapHeight / kRows);
  const int count = static_cast<int>(simulation.members().size());
  cv::Mat picture(kMapHeight, kMapWidth + (count + kRows - 1) / kRows * tile.width, CV_8UC3, cv::Scalar::all(48));
  cv::Mat map = picture.colRange(0, kMapWidth);
  DrawMap(simulation, learned, map);
  for (int i = 0; i < count; ++i) {
    const Simulation::Member& member = simulation.members()[i];
    cv::Mat panel = picture(cv::Rect({kMapWidth + i / kRows * tile.width, i % kRows * tile.height}, tile));
    cv::resize(Annotated(member.frame.image, member.labels), panel, tile, 0, 0, cv::INTER_AREA);
    Caption(panel, member.robot->node().author().name + ": " + member.robot->pilot()->Status().activity(),
            RobotColour(i) * 0.7);
  }
  return picture;
}

}  // namespace koalition
