#include <gmock/gmock.h>

#include <deque>
#include <opencv2/imgproc.hpp>
#include <string>
#include <vector>

#include "common/landmarks/finder.h"
#include "common/landmarks/topological_map.h"
#include "simulator/poster.h"
#include "testing/helpers.h"
#include "testing/scenes.h"

namespace koalition {

namespace {

using testing::IsEmpty;
using testing::SizeIs;
using Corners = std::vector<cv::Point2f>;

cv::Mat Print(uint64_t seed) {
  SeededRandom random(seed);
  return Poster({}, 0, random).sizes[0];
}

cv::Mat Arrow() {
  cv::Mat sign(80, 80, CV_8UC3, cv::Scalar(160, 70, 20));
  cv::fillPoly(sign, std::vector<cv::Point>{{8, 32}, {40, 32}, {40, 16}, {72, 40}, {40, 64}, {40, 48}, {8, 48}},
               cv::Scalar::all(240), cv::LINE_AA);
  return sign;
}

LandmarkView Teach(const std::string& name, const cv::Mat& picture) {
  LandmarkView view = MakeLandmarkView(CutOutLandmark(picture, cv::Rect({}, picture.size())).value()).value();
  view.name = name;
  return view;
}

cv::Mat Paste(const cv::Mat& picture, const Corners& corners, cv::Mat scene = DrawRoom(1, {640, 480})) {
  const cv::Rect2f box(cv::Point2f(-0.5, -0.5), cv::Size2f(picture.size()));
  const Corners own = {box.tl(), {box.br().x, box.y}, box.br(), {box.x, box.br().y}};
  cv::warpPerspective(picture, scene, cv::getPerspectiveTransform(own, corners), scene.size(), cv::INTER_LINEAR,
                      cv::BORDER_TRANSPARENT);
  return scene;
}

const Corners kAhead = {{40, 50}, {260, 50}, {260, 210}, {40, 210}};
const Corners kSteep = {{400, 200}, {510, 230}, {505, 400}, {395, 420}};

TEST(Landmarks, FindsEachInstanceEvenFromASteepAngleAndUnderGlare) {
  const LandmarkFinder finder({Teach("a", Print(1)), Teach("b", Print(2))});
  cv::Mat scene = Paste(Print(1), kSteep, Paste(Print(1), kAhead));
  cv::circle(scene, {100, 110}, 40, cv::Scalar::all(255), cv::FILLED);
  const std::vector<Sight> sights = finder.Find(scene);
  ASSERT_THAT(sights, SizeIs(2));
  for (const Sight& sight : sights) {
    EXPECT_EQ(sight.view->name, "a");
    EXPECT_LT(cv::norm(sight.Outline(), sight.Outline()[0].x < 300 ? kAhead : kSteep, cv::NORM_INF), 3);
  }
  EXPECT_THAT(finder.Find(DrawRoom(1, {640, 480})), IsEmpty());
  EXPECT_THAT(finder.Find(cv::Mat::zeros(1, 900, CV_8UC3)), IsEmpty());
}

TEST(Landmarks, TellsSiblingsApartByWhereTheyDiffer) {
  const auto sibling = [](uint64_t seed) {
    cv::Mat picture = Print(1);
    const cv::Rect own(60, 40, 100, 80);
    return Print(seed)(own).copyTo(picture(own)), picture;
  };
  const LandmarkFinder finder({Teach("5", sibling(5)), Teach("6", sibling(6))});
  for (const int seed : {5, 6})
    EXPECT_EQ(finder.Find(Paste(sibling(seed), kAhead)).at(0).view->name, std::to_string(seed));
  EXPECT_THAT(finder.Find(Paste(sibling(7), kAhead)), IsEmpty());
}

TEST(Landmarks, FindsAPlainSignByItsEdgesAndNotItsMirrorImage) {
  const LandmarkFinder finder({Teach("right", Arrow())});
  const Corners corners = {{100, 60}, {190, 60}, {190, 155}, {100, 155}};
  const cv::Mat scene = Paste(Arrow(), corners, DrawRoom(2));
  cv::Mat mirrored;
  cv::flip(scene, mirrored, 1);
  for (const LandmarkMethod method :
       {LandmarkMethod::kDefault, LandmarkMethod::kSvalr, LandmarkMethod::kSvalrWithoutPreAttention}) {
    const std::vector<Sight> sights = finder.Find(scene, method);
    ASSERT_THAT(sights, SizeIs(1));
    EXPECT_LT(cv::norm(sights[0].Outline(), corners, cv::NORM_INF), 6);
    EXPECT_THAT(finder.Find(mirrored, method), IsEmpty());
  }
}

TEST(Landmarks, RefusesWhatCannotBeFound) {
  const cv::Mat blank(100, 100, CV_8UC3, cv::Scalar::all(200));
  EXPECT_ERROR(MakeLandmarkView(CutOutLandmark(blank, {}).value()), "blank");
  EXPECT_ERROR(MakeLandmarkView(CutOutLandmark(Print(1), cv::Rect(0, 0, 10, 99)).value()), "under 16 pixels");
  EXPECT_ERROR(CutOutLandmark(blank, cv::Rect(50, 50, 51, 20)), "100x100");
}

TEST(TopologicalMap, RoutesEitherWayRoundBlockedEdgesAndOutvotesABadMeasurement) {
  const Edge ab{"a", "b", {{3, 0}, 1}, 3};
  const TopologicalMap map{
      {},
      TopologicalMap::Typical(
          {{"a", "b", {{9, 9}}, 1}, ab, ab.Reversed(), {"b", "c", {{2, 0}}, 2}, {"c", "a", {{4, 0}}, 30}})};
  const std::deque<Edge> route = map.Route("c", {"a"}).value();
  ASSERT_THAT(route, SizeIs(2));
  EXPECT_LT(Length(route[1].step.Then(ab.step).at), 1e-9);
  EXPECT_THAT(map.Route("c", {"a"}, {ab.Ends()}).value(), SizeIs(1));
  EXPECT_FALSE(map.Route("b", {"d"}));
}

TEST(TopologicalMap, SurvivesYamlWithAwkwardNames) {
  const Scratch scratch;
  const TopologicalMap map{{{"null", "a: b"}, {"# salida ñ", ""}}, {{"null", "# salida ñ", {{0, 2}, -1}, 3}}};
  ASSERT_OK(WriteFile(scratch / "map.yaml", ToYaml(map)));
  EXPECT_EQ(ToYaml(ReadTopologicalMap(scratch / "map.yaml").value()), ToYaml(map));
  ASSERT_OK(WriteFile(scratch / "map.yaml", "edges:\n- {from: a, to: b, distance: 3}"));
  EXPECT_ERROR(ReadTopologicalMap(scratch / "map.yaml"), "line 2: unknown key 'distance'");
}

}  // namespace

}  // namespace koalition
