#include <gmock/gmock.h>

#include "concept_server/publisher.h"
#include "team/surveys.h"
#include "testing/helpers.h"
#include "testing/nodes.h"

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

}  // namespace

}  // namespace koalition
