#include <atomic>
#include <functional>
#include <memory>
#include <string>

#include "common/base/worker.h"
#include "common/net/service.h"
#include "robot_agent/bases/open_base.h"
#include "robot_agent/bases/remote_base.h"
#include "testing/emulators.h"
#include "testing/helpers.h"

namespace koalition {
namespace {

using Model = Emulator::Model;
using Fault = Emulator::Fault;

bool Eventually(const std::function<bool()>& condition) { return WaitUntil(condition, 60); }

struct Kind {
  Model model;
  const char* name;
  int left_speed;  // For 0.2 m/s and 0.5 rad/s.
  int right_speed;
  int64_t top_count;  // The next is the encoder's wrap.
  int pulses_in_9_cm;
};

class Driver : public testing::TestWithParam<Kind> {
 protected:
  absl::Status Open(const BaseOptions& options = {}, const char* name = GetParam().name) {
    base_.reset();
    ASSIGN_OR_RETURN(base_, OpenBase(absl::StrCat(name, ":", (scratch_ / "port").string()), options, nullptr));
    return absl::OkStatus();
  }

  // A busy machine makes any reply late now and then.
  BaseReading Read(const std::function<bool(const BaseReading&)>& wanted = [](const BaseReading& now) {
    return now.hazard.empty();
  }) {
    absl::StatusOr<BaseReading> reading;
    EXPECT_TRUE(Eventually([&] { return (reading = base_->Read()).ok() && wanted(*reading); })) << reading.status();
    return reading.value_or(BaseReading());
  }

  bool IsKoala() const { return GetParam().model == Model::kKoala || GetParam().model == Model::kKoala25; }

  Scratch scratch_;
  Emulator robot_{GetParam().model, scratch_ / "port"};
  std::unique_ptr<Base> base_;
};

INSTANTIATE_TEST_SUITE_P(Each, Driver,
                         testing::Values(Kind{Model::kKoala, "koala", 28, 61, INT32_MAX, 2000},
                                         Kind{Model::kKoala25, "koala25", 124, 237, INT32_MAX, 8126},
                                         Kind{Model::kCreate, "create", 136, 264, 0, 90},
                                         Kind{Model::kCreate2, "create2", 141, 259, 65535, 202}),
                         [](const auto& info) { return info.param.name; });

TEST_P(Driver, DrivesInItsOwnUnitsAndStopsWhenNoSpeedFollows) {
  ASSERT_OK(Open());
  Read();
  Emulator::State state;
  ASSERT_TRUE(Eventually([&] { return base_->Drive({0.2, 0.5}).ok() && (state = robot_.state()).left_speed != 0; }));
  EXPECT_NEAR(state.left_speed, GetParam().left_speed, 1);
  EXPECT_NEAR(state.right_speed, GetParam().right_speed, 1);
  EXPECT_TRUE(Eventually([&] { return !robot_.moving(); }));
}

TEST_P(Driver, CountsThroughTheEncodersWrap) {
  robot_.Change([](auto& state) { state.left_count = state.right_count = GetParam().top_count; });
  ASSERT_OK(Open());
  Read();
  robot_.Change([](auto& state) {
    state.left_count += GetParam().pulses_in_9_cm;
    if (GetParam().model != Model::kCreate) state.right_count += GetParam().pulses_in_9_cm;
  });
  const Pose pose = Read([](const BaseReading& now) { return now.odometry.at.x != 0; }).odometry;
  EXPECT_NEAR(pose.at.x, 0.09, 0.001);
  EXPECT_EQ(pose.heading, 0);
}

TEST_P(Driver, ReadsSplitRepliesAndGetsOverLateGarbledAndMissingOnes) {
  ASSERT_OK(Open());
  robot_.Change([](auto& state) { state.fault = Fault::kSplit; });
  EXPECT_NEAR(Read().battery_volts.value_or(0), 12.5, 0.1);
  for (const Fault fault : {Fault::kLate, Fault::kGarbled, Fault::kMissing}) {
    robot_.Change([&](auto& state) { state.fault = fault; });
    EXPECT_TRUE(Eventually([&] { return !base_->Read().ok(); }));
    robot_.Change([](auto& state) { state.fault = Fault::kNone; });
    const BaseReading reading = Read();
    EXPECT_EQ(reading.odometry.at, Point());
    EXPECT_THAT(reading.echoes, testing::IsEmpty());
  }
}

TEST_P(Driver, TellsOfUnpluggingAndALowBattery) {
  ASSERT_OK(Open());
  EXPECT_FALSE(Read().battery_low);
  robot_.Change([](auto& state) { state.volts = 10; });
  Read([](const BaseReading& now) { return now.battery_low; });
  robot_.Unplug();
  EXPECT_TRUE(Eventually([&] { return !base_->Read().ok(); }));
  EXPECT_FALSE(base_->Drive({0.1}).ok());
  EXPECT_ERROR(Open(), "No such file");
  robot_.PlugIn();
  EXPECT_OK(Open());
}

TEST_P(Driver, SensesWhatIsAhead) {
  ASSERT_OK(Open());
  const bool old = GetParam().model == Model::kKoala;
  robot_.Change([&](auto& state) { state.bumps = 2, state.obstacles[old ? 3 : 2] = old ? 255 : 30; });
  if (!IsKoala()) {
    EXPECT_FALSE(Read([](const BaseReading& now) { return now.left_bumper; }).right_bumper);
    robot_.Change([](auto& state) { state.cliff = true; });
    Read([](const BaseReading& now) { return now.hazard == "it is at a drop, or lifted"; });
    EXPECT_EQ(robot_.state().mode, 1);
    return;
  }
  const Echo echo = Read().echoes.at(0);
  EXPECT_NEAR(Degrees(echo.sensor.heading), 45, 1.1);
  EXPECT_NEAR(echo.range_meters, old ? 0.1 : 0.3, 0.001);
  EXPECT_ERROR(Open({.sensor_order = "L0,L1"}), "must name each of these once");
  if (!old) return;
  ASSERT_OK(Open({.sensor_order = "r0,r1,r2,r3,r4,r5,r6,r7, L0,L1,L2,L3,L4,L5,L6,L7"}));
  EXPECT_LT(Read().echoes.at(0).sensor.heading, 0);
}

TEST_P(Driver, RefusesAnotherModel) {
  const char* others[] = {"koala25", "koala", "create2", "create"};
  EXPECT_ERROR(Open({}, others[static_cast<int>(GetParam().model)]), IsKoala() ? "" : "no Create answers");
  EXPECT_EQ(base_, nullptr);
  EXPECT_EQ(robot_.state().letters.find_first_not_of("B"), std::string::npos);
}

TEST(RemoteBase, CarriesReadingsAndSpeedsThatExpire) {
  Service service(kBaseService, nullptr);
  std::atomic<double> range = 0.1;
  std::atomic<double> valid = 0;
  service.Add<v1::ReadBaseRequest>("Read", Right::kRead, [&](const auto&) {
    return absl::StatusOr<v1::BaseReading>(ToProto(BaseReading{.odometry = {{1, 2}, 1}, .echoes = {{{}, range}}}));
  });
  service.Add<v1::DriveBaseRequest>("Drive", Right::kRead, [&](const auto& request) {
    valid = request.valid_seconds();
    return absl::StatusOr<v1::DriveBaseResponse>(v1::DriveBaseResponse());
  });
  auto listener = Listener::Start(Address{"127.0.0.1", 0}, nullptr, {service.ForListener()}).value();
  const auto base = OpenBase("grpc:" + listener->address().ToString(), {}, nullptr).value();
  absl::StatusOr<BaseReading> reading;
  ASSERT_TRUE(Eventually([&] { return (reading = base->Read()).ok() && base->Drive({0.1}).ok(); }));
  EXPECT_EQ(reading->odometry.at, Point(1, 2));
  EXPECT_NEAR(reading->echoes.at(0).range_meters, 0.1, 1e-6);
  EXPECT_NEAR(valid, 0.2, 1e-6);
  range = NAN;
  EXPECT_TRUE(Eventually([&] { return absl::IsInvalidArgument(base->Read().status()); }));
  listener.reset();
  EXPECT_FALSE(base->Read().ok());
}

}  // namespace

}  // namespace koalition
