#include <gmock/gmock.h>

#include "common/api/landmark_calls.h"
#include "common/vision/image_io.h"
#include "concept_server/landmark_edits.h"
#include "team/surveys.h"
#include "testing/helpers.h"
#include "testing/nodes.h"
#include "testing/scenes.h"

namespace koalition {

namespace {

TEST(Surveys, TeachKindsOfRoomAndThenNameThem) {
  const auto simulation =
      Simulation::Start(OpenNode({"hub", v1::COORDINATOR}), {.world = {.objects = 0, .robots = 1}, .explore = ""})
          .value();
  SeededRandom random(1);
  EXPECT_ERROR(SurveyRoom(*simulation, RoomKind::kHall, false, random), "no place model");
  for (const RoomKind kind : {RoomKind::kCorridor, RoomKind::kHall})
    ASSERT_OK(SurveyRoom(*simulation, kind, true, random));
  ASSERT_OK(Publisher(simulation->coordinator()).Update(v1::PLACES));
  ASSERT_OK(simulation->Flush());
  EXPECT_THAT(SurveyRoom(*simulation, RoomKind::kHall, false, random).value(), testing::StartsWith("hall"));
}

// Among the posters of a hall, on maps made from the truth.
class Journeys : public testing::Test {
 protected:
  void Start(bool depth) {
    simulation_ = Simulation::Start(
                      OpenNode({"hub", v1::COORDINATOR}),
                      {{.seed = 2, .objects = 4, .robots = 1, .posters = 14, .slip = 0.05, .depth = depth}, "", false})
                      .value();
    const Building::Room hall = simulation_->world().building().rooms().back();
    for (const Poster& poster : simulation_->world().posters()) {
      if (hall.floor.contains(poster.pose.Then(kBeforeLandmark).at)) posters_.push_back(poster);
    }
    ASSERT_GE(posters_.size(), 3);
    simulation_->world().Carry(0, {posters_[0].pose.Then(kBeforeLandmark).at, 1});
  }

  Edge Between(size_t from, size_t to) const {
    return {posters_[from].name, posters_[to].name, posters_[from].pose.StepTo(posters_[to].pose), 5};
  }

  absl::StatusOr<std::string> Go(const TopologicalMap& map, const std::string& target) {
    RETURN_IF_ERROR(ImportMap(simulation_->coordinator(), ToProto(map)).status());
    RETURN_IF_ERROR(simulation_->Flush());
    v1::Order order;
    order.mutable_go_to()->set_target(target);
    return simulation_->Order(0, order, 600);
  }

  double Miss(size_t poster) const {
    return Length(simulation_->world().robots()[0].pose.at - posters_[poster].pose.Then(kBeforeLandmark).at);
  }

  std::unique_ptr<Simulation> simulation_;
  std::vector<Poster> posters_;
};

TEST_F(Journeys, ReachAPlaceThroughThreeLandmarksWithNoDepth) {
  Start(false);
  EXPECT_ERROR(Go({}, "attic"), "knows no landmark");
  EXPECT_OK(Go({{{posters_[2].name, "dock"}}, {Between(0, 1), Between(1, 2)}}, "dock"));
  EXPECT_LT(Miss(2), 0.3);
  EXPECT_EQ(simulation_->world().collisions(), 0);
}

TEST_F(Journeys, PlanAroundAnEdgeThatLeadsIntoAWall) {
  Start(true);
  const Edge walled{posters_[0].name, posters_[2].name, {{-0.2, 0}, kPi}, 1};
  EXPECT_OK(Go({{}, {walled, Between(0, 1), Between(1, 2)}}, posters_[2].name));
  EXPECT_LT(Miss(2), 0.3);
}

TEST_F(Journeys, ALostRobotSearchesAndThenStopsAndSaysSo) {
  Start(true);
  v1::AddLandmarkRequest request;
  request.set_name("elsewhere");
  request.add_images(EncodePng(DrawRoom(1)));
  Publisher publisher(simulation_->coordinator());
  ASSERT_OK(AddLandmark(simulation_->coordinator(), publisher, request));
  EXPECT_ERROR(Go({}, "elsewhere"), "lost: no landmark that it saw has a way");
  for (int step = 0; step < 3; ++step) ASSERT_OK(simulation_->Step());
  EXPECT_TRUE(simulation_->members()[0].robot->pilot()->still());
  // On its way it has measured edges.
  ASSERT_OK(simulation_->Flush());
  const TopologicalMap map = FromProto(*GetMap(simulation_->coordinator(), {}));
  EXPECT_FALSE(map.edges.empty());
  const auto pose = [&](const std::string& name) {
    return std::ranges::find(simulation_->world().posters(), name, &Poster::name)->pose;
  };
  for (const Edge& edge : map.edges) EXPECT_LT(Length(pose(edge.from).StepTo(pose(edge.to)).at - edge.step.at), 0.7);
}

}  // namespace

}  // namespace koalition
