#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/api/orders.h"
#include "robot_agent/bases/koala_sensors.h"
#include "robot_agent/driving/exploration.h"
#include "robot_agent/driving/waypoints.h"
#include "robot_agent/robot.h"
#include "testing/helpers.h"
#include "testing/nodes.h"

namespace koalition {
namespace {

// A robot on an endless floor, whose wheels do exactly as they are told.
class Driving : public testing::Test {
 protected:
  void Start(const std::string& explore, double contact_seconds = 0) {
    PilotOptions options{.start = {"floor"}, .contact_seconds = contact_seconds};
    if (!explore.empty()) options.exploration = MakeExploration(explore).value();
    robot_.emplace(OpenNode({"ada"}, disk_, clock_), "", options);
  }

  // Returns the last velocity.
  Velocity Run(double seconds, bool frames = true) {
    Velocity velocity;
    for (int step = 0; step < cvRound(seconds / kControlSeconds); ++step) {
      clock_.Advance(kControlSeconds);
      if (frames) robot_->pilot()->See({}, clock_.Seconds(), [](const Whereabouts&) { return false; });
      velocity = robot_->pilot()->Step(fault_.ok() ? absl::StatusOr<BaseReading>(reading_) : fault_);
      robot_->pilot()->Confirm(velocity, fault_);
      robot_->SettleOrders();
      reading_.odometry =
          reading_.odometry.Then(Arc(velocity.forward * kControlSeconds, velocity.turn * kControlSeconds));
    }
    return velocity;
  }
  bool MovesNext() { return !Run(kControlSeconds).IsStill(); }

  void Give(const char* text, double life_seconds = 0.25) {
    v1::Order order;
    if (*text == 's') order.mutable_stop();
    if (*text == 'r') order.mutable_resume();
    if (*text == 'd') order.mutable_drive()->set_meters_per_second(9);
    robot_->Take(absl::StrCat(++orders_), order, clock_.Seconds() + life_seconds);
  }
  std::string Answer() {
    const v1::NodeStatus status = robot_->Status();
    return status.orders().empty() ? "" : status.orders().rbegin()->text();
  }
  uint32_t Count(const char* behaviour) { return robot_->Status().body().behaviours().at(behaviour); }

  ManualClock clock_;
  Disk disk_ = NewDisk();
  std::optional<Robot> robot_;
  BaseReading reading_;
  absl::Status fault_;
  int orders_ = 0;
};

TEST_F(Driving, CancellingAnotherOrderLeavesAJourneyThatIsNotYetPlanned) {
  Start("");
  v1::Order order;
  order.mutable_go_to()->set_target("exit");
  robot_->Take("journey", order, clock_.Seconds() + 2);
  for (const char* id : {"other", "journey"}) {
    EXPECT_EQ(FindOrder(robot_->Status(), "journey"), nullptr);
    order.mutable_cancel()->set_id(id);
    robot_->Take("cancel", order, clock_.Seconds() + 2);
  }
  EXPECT_NE(FindOrder(robot_->Status(), "journey"), nullptr);
}

TEST_F(Driving, StaysStillUntilSteeredAndOnlyBriefly) {
  Start("");
  Run(5);
  EXPECT_EQ(reading_.odometry.at, Point());
  Give("drive");
  EXPECT_EQ(Run(0.2).forward, Limits().meters_per_second);
  EXPECT_TRUE(Run(0.1).IsStill());
  Give("drive", -0.01);
  EXPECT_FALSE(MovesNext());
  EXPECT_EQ(Answer(), "the order came too late");
  Give("drive");
  robot_->pilot()->LoseContact();
  EXPECT_FALSE(MovesNext());
}

TEST_F(Driving, EachHazardStopsItAtTheNextStep) {
  const std::vector<std::function<void()>> hazards = {[&] {
                                                        reading_.echoes = {{KoalaInfrared()[0].pose, 0.08}};
                                                      },
                                                      [&] {
                                                        reading_.echoes = {{KoalaInfrared()[11].pose, 0.05}};
                                                      },
                                                      [&] {
                                                        reading_.echoes = {{KoalaSonars()[3].pose, 0}};
                                                      },
                                                      [&] { reading_.right_bumper = true; },
                                                      [&] { reading_.battery_low = true; },
                                                      [&] { reading_.hazard = "a drop"; },
                                                      [&] { fault_ = absl::UnavailableError("silent"); },
                                                      [&] { Run(kStaleFrameSeconds, false); },
                                                      [&] { Give("stop", -9); }};
  for (size_t i = 0; i < hazards.size(); ++i) {
    reading_ = {.echoes = {{KoalaSonars()[1].pose, 0}, {KoalaInfrared()[7].pose, 0.05}}};  // Beside it, and behind.
    fault_ = absl::OkStatus();
    Start("random");
    ASSERT_GT(Run(1).forward, 0.2);
    hazards[i]();
    EXPECT_TRUE(Run(kControlSeconds, false).IsStill()) << i;
  }
}

TEST_F(Driving, AStopIsConfirmedByTheBaseAndOutlastsARestart) {
  Start("circles");
  Run(1);
  fault_ = absl::UnavailableError("silent");
  Give("stop");
  Run(1);
  EXPECT_EQ(Answer(), "");
  fault_ = absl::OkStatus();
  Run(0.1);
  EXPECT_EQ(Answer(), "stopped");
  Start("circles");
  Give("drive");
  EXPECT_THAT(Answer(), testing::HasSubstr("robots resume"));
  Give("resume", -1);
  EXPECT_TRUE(Run(10).IsStill());
  Give("resume");
  EXPECT_TRUE(MovesNext());
  Start("circles");
  EXPECT_TRUE(MovesNext());
}

TEST_F(Driving, ATaskEndsWhileTheRobotIsHeldForLong) {
  Start("");
  Run(1);
  ASSERT_OK(robot_->pilot()->Begin("task", MakePattern(Pattern::kRandom, true)));
  Run(2, false);
  EXPECT_TRUE(MovesNext());
  Run(12, false);
  EXPECT_FALSE(MovesNext());
  EXPECT_EQ(Answer(), "it may not move: the camera gives no frames");
}

TEST_F(Driving, OnlyTheCoordinatorLiftsItsOwnStopWhileInContact) {
  Start("circles");
  v1::LiveReply reply;
  reply.set_stop(true);
  robot_->OnReply(reply);
  Give("resume");
  EXPECT_THAT(Answer(), testing::HasSubstr("coordinator"));
  EXPECT_FALSE(MovesNext());
  reply = {};
  reply.mutable_order()->mutable_resume();
  reply.set_expires_seconds(99);
  robot_->OnReply(reply);
  EXPECT_TRUE(MovesNext());
}

TEST_F(Driving, ExploresOnlyForAWhileOutOfContact) {
  Start("circles", 20);
  EXPECT_TRUE(Run(2).IsStill());
  robot_->OnReply({});
  EXPECT_FALSE(Run(19).IsStill());
  EXPECT_TRUE(Run(2).IsStill());
  robot_->OnReply({});
  EXPECT_TRUE(MovesNext());
}

TEST_F(Driving, PatternsComeBackToTheirStartAndRecoverFromABump) {
  for (const auto& [pattern, moves] : {std::pair("circles", 3), {"rectangles", 12}}) {
    reading_ = {};
    Start(pattern);
    double farthest = 0;
    while (Count("pattern") <= moves)
      farthest = std::max(farthest, (Run(kControlSeconds), Length(reading_.odometry.at)));
    EXPECT_GT(farthest, 2.3);
    EXPECT_LT(Length(reading_.odometry.at), 0.25);
  }
  const Pose before = reading_.odometry;
  reading_.left_bumper = true;
  Run(0.2);
  reading_.left_bumper = false;
  while (Count("pattern") <= 13) Run(kControlSeconds);
  EXPECT_NEAR(before.StepTo(reading_.odometry).heading, -kPi / 2, 0.1);
  EXPECT_LT(before.StepTo(reading_.odometry).at.x, -0.08);
  for (const char* behaviour : {"bumper", "stop", "back", "right turn"}) EXPECT_EQ(Count(behaviour), 1) << behaviour;
}

TEST_F(Driving, FollowsWaypointsAsPeopleTypeThem) {
  const Scratch scratch;
  ASSERT_OK(WriteFile(scratch / "route", "\xEF\xBB\xBFX,Y\r\n2, 0  # The door.\r\n\r\n2;-1.5\r\n"));
  Start("waypoints:" + (scratch / "route").string());
  EXPECT_TRUE(Run(30).IsStill());
  EXPECT_LT(Length(reading_.odometry.at - Point(2, -1.5)), 0.2);
  ASSERT_OK(WriteFile(scratch / "route", "1 1\n1,5;2,5\n"));
  EXPECT_ERROR(ReadWaypoints(scratch / "route"), "line 2: expected x and y");
}

}  // namespace

}  // namespace koalition
