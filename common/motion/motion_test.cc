#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/motion/planner.h"
#include "common/motion/ros_map.h"
#include "common/motion/whereabouts.h"
#include "common/vision/image_io.h"
#include "simulator/renderer.h"
#include "testing/helpers.h"

namespace koalition {
namespace {

TEST(Whereabouts, SayNothingAcrossFramesOrOfAParkedRobot) {
  const Whereabouts seen{"floor", {{0, 0}}, Point(1, 0), 0.05, 1};
  EXPECT_EQ(CompareSpots(seen, {"floor", {{2, 0}}, Point(1.2, 0), 0.05, 2}), Closeness::kSameSpot);
  EXPECT_EQ(CompareSpots(seen, {"floor", {{2, 0}}, Point(3, 0), 0.05, 2}), Closeness::kElsewhere);
  EXPECT_EQ(CompareSpots(seen, {"floor", {{2, 0}}, Point(3, 0), 2, 2}), Closeness::kUnknown);
  EXPECT_EQ(CompareSpots(seen, {"attic", {{2, 0}}, Point(1, 0), 0, 2}), Closeness::kUnknown);
  EXPECT_EQ(CompareSpots(seen, {"attic", {{2, 0}}, Point(9, 0), 0, 2}), Closeness::kUnknown);
  EXPECT_EQ(CompareSpots(seen, seen), Closeness::kUnknown);
}

TEST(FloorScanner, FindsTheTrueTiltAndTheWalls) {
  const auto world = World::Make({.objects = 0, .robots = 1}).value();
  const cv::Rect2d hall = world->building().rooms().back().floor;
  const Pose pose{{hall.br().x - 2.5, hall.y + hall.height / 2}};
  world->Carry(0, pose);
  FloorScanner scanner(World::NominalCamera());
  const Scan scan = scanner.See(Renderer(*world, 0).Shoot().depth);
  EXPECT_NEAR(Degrees(scanner.camera().tilt), Degrees(world->TrueCamera(0).tilt), 0.2);
  ASSERT_GT(scan.rays.size(), 60);
  for (const Scan::Ray& ray : scan.rays) EXPECT_NEAR(ray.hit ? ray.end.x : 0, 2.5, 0.04);
}

TEST(Planner, GoesThroughADoorThatFitsAndNoOther) {
  for (const double door : {0.9, 0.3}) {
    FloorMap map;
    for (int i = 0; i <= 80; ++i) {
      const double along = i * 0.05 - 2;
      for (const Point wall : {Point(along, 2), Point(along, -2), Point(-2, along)}) map.AddObstacle(wall);
      if (std::abs(along - 1) > door / 2) map.AddObstacle({2, along});
    }
    const Planner planner(map, 0.2, {});
    const std::vector<Point> way = planner.Route({0, -1}, {2.8, -1}, 0.1);
    EXPECT_EQ(way.empty(), door < 0.4);
    for (const Point point : way) EXPECT_TRUE(planner.Fits(point));
  }
}

TEST(Camera, ReadsARosCalibration) {
  const Scratch scratch;
  const std::string text =
      "image_width: 640\r\nimage_height: 480\r\ncamera_matrix:\r\n  data: [554.3, 0, 319.5, 0, 554.3, 239.5, 0, 0, "
      "1]\r\n"
      "distortion_coefficients:\r\n  data: [0, 0, 0, 0, 0]\r\n";
  ASSERT_OK(WriteFile(scratch / "camera.yaml", "\xEF\xBB\xBF" + text));
  Camera camera = Camera::FromRosCalibration(scratch / "camera.yaml").value();
  ASSERT_OK(camera.Mount(0.3, 10));
  EXPECT_NEAR(Degrees(camera.HalfFieldOfView()), 30, 0.01);
  // The middle row looks 10 degrees down.
  const std::optional<Point> at = Locate(camera, {.box = {159, 118, 2, 2}}, {320, 240}, {});
  EXPECT_NEAR(at.value_or(Point()).x, 0.3 / std::tan(Radians(10)), 0.02);
  ASSERT_OK(WriteFile(scratch / "camera.yaml", text + "distortion_model: equidistant"));
  EXPECT_ERROR(Camera::FromRosCalibration(scratch / "camera.yaml"), "'equidistant'");
  ASSERT_OK(WriteFile(scratch / "camera.yaml", "image_width: [1"));
  EXPECT_ERROR(Camera::FromRosCalibration(scratch / "camera.yaml"), "camera.yaml, line");
}

TEST(RosMap, KeepsUnknownApartFromFree) {
  const Scratch scratch;
  ASSERT_OK(WriteImage(scratch / "map.png", cv::Mat1b({3, 1}, {254, 205, 0})));
  for (const auto& [rest, free] :
       {std::pair("negate: 0", 2), {"negate: false", 2}, {"negate: 1", 0}, {"negate: 0\nmode: raw", 0}}) {
    ASSERT_OK(WriteFile(scratch / "map.yaml", absl::StrCat("image: map.png\nresolution: 0.05\norigin: [1, 2, 0]\n"
                                                           "occupied_thresh: 0.65\nfree_thresh: 0.25\n",
                                                           rest)));
    const RosMap map = ReadRosMap(scratch / "map.yaml").value();
    EXPECT_EQ(cv::countNonZero(map.free), 1) << rest;
    EXPECT_EQ(map.free.at<uchar>(free), 255) << rest;
  }
  ASSERT_OK(WriteFile(scratch / "map.yaml", "image: map.png"));
  EXPECT_ERROR(ReadRosMap(scratch / "map.yaml"), "'resolution' is missing");
}

}  // namespace

}  // namespace koalition
