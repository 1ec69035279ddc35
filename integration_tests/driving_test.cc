#include <memory>
#include <string>

#include "integration_tests/program.h"
#include "testing/emulators.h"

namespace koalition {
namespace {

using testing::HasSubstr;

// A real agent, which wanders on an emulated Koala while it watches an endless video.
class KoalaAgent : public Program {
 protected:
  KoalaAgent() { Photograph("frame.jpg", 1); }

  std::unique_ptr<Process> StartAgent(const Arguments& more = {"--explore", "random"}) {
    return Start(Robot("ada", "-") + At(address_) + Arguments{"--base", "koala:port"} + more,
                 {"bash", "-c", R"(exec "$@" < <(while cat frame.jpg; do sleep 0.05; done))", "-"});
  }
  bool Moves() {
    return Eventually([&] { return koala_.moving(); });
  }
  bool Halts() {
    return Eventually([&] { return !koala_.moving(); });
  }
  v1::BodyStatus Body() {
    const auto robots = JsonLines<v1::NodeStatus>(Run(Arguments{"robots", "list", "--json"} + At(address_)));
    return robots.empty() || !robots.back().connected() ? v1::BodyStatus() : robots.back().body();
  }
  bool Obeys(const Arguments& order) {
    return Eventually([&] { return Start(order + At(address_))->Wait() == 0; });
  }

  Emulator koala_{Emulator::Model::kKoala, scratch_ / "port"};
  std::unique_ptr<Process> hub_ = Start(Server());
  const std::string address_ = hub_->Address();
};

TEST_F(KoalaAgent, StopsWhenTheAgentIsEndedKilledOrStalled) {
  for (const int signal : {SIGTERM, SIGKILL, SIGSTOP}) {
    const auto agent = StartAgent();
    ASSERT_TRUE(Moves()) << agent->errors();
    agent->Signal(signal);
    EXPECT_TRUE(Halts()) << signal;
  }
}

TEST_F(KoalaAgent, DrivesAgainOnceItsCableIsBack) {
  const auto agent = StartAgent();
  ASSERT_TRUE(Moves());
  koala_.Unplug();
  EXPECT_TRUE(Eventually([&] { return Body().hold().starts_with("port"); }));
  koala_.Change([](auto& state) { state = {}; });
  koala_.PlugIn();
  EXPECT_TRUE(Moves());
}

TEST_F(KoalaAgent, AStopHoldsAcrossRestartsAndNamesWhoMissedIt) {
  auto agent = StartAgent({"--explore", "random", "--start-pose", "1,2,90"});
  ASSERT_TRUE(Moves());
  ASSERT_TRUE(Eventually([&] { return Body().whereabouts().frame() == "floor"; }));
  ASSERT_TRUE(Obeys({"robots", "stop"}));
  EXPECT_FALSE(koala_.moving());
  agent->Stop(SIGKILL);
  agent = StartAgent({"--explore", "random", "--start-pose", "1,2,90"});
  ASSERT_TRUE(Eventually([&] { return Body().whereabouts().frame().starts_with("run "); }));
  EXPECT_TRUE(Body().stopped());
  ASSERT_TRUE(Obeys({"robots", "resume", "ada"}));
  ASSERT_TRUE(Moves());

  EXPECT_EQ(agent->Stop(), 0);
  ExpectRefusal(Arguments{"robots", "stop"} + At(address_), "not confirmed by ada");
  ExpectRefusal(Arguments{"robots", "stop", "eve"} + At(address_), "no robot called 'eve'");
  hub_->Stop(SIGKILL);
  hub_ = Start(Server(address_));
  hub_->Address();
  agent = StartAgent();
  EXPECT_TRUE(Eventually([&] { return Body().stopped(); }));
  EXPECT_TRUE(Halts());
}

TEST_F(KoalaAgent, IsSteeredFromTheKeyboard) {
  const auto agent = StartAgent({});
  ASSERT_TRUE(Eventually([&] { return Body().activity() == "standing still" && Body().hold().empty(); }));
  EXPECT_FALSE(koala_.moving());
  std::unique_ptr<Process> keys;
  ASSERT_TRUE(Eventually([&] {
    keys = Start(Arguments{"robots", "drive", "ada"} + At(address_),
                 {"bash", "-c", R"(exec "$@" < <(while printf '\e[D'; do sleep 0.03; done))", "-"});
    return WaitUntil([&] { return koala_.state().left_speed < 0 && koala_.state().right_speed > 0; }, 5);
  }));
  keys->Stop(SIGKILL);
  EXPECT_TRUE(Halts());
}

TEST_F(KoalaAgent, BaseCheckReadsAndMovesOnlyWhenAsked) {
  koala_.Change([](auto& state) { state.obstacles[7] = 255; });
  std::string out;
  ASSERT_TRUE(Eventually([&] {
    const auto check = Start({"base", "check", "--base", "koala:port", "--seconds", "0.1"});
    return check->Wait() == 0 && !(out = check->out()).empty();
  }));
  EXPECT_THAT(out, HasSubstr("battery 12.5 V  near: 10 cm at 180 deg"));
  EXPECT_THAT(Run({"base", "check", "--base", "sim:1", "--turn-wheels"}), HasSubstr("the right wheel turned"));
  ExpectRefusal({"base", "check", "--base", "koala:frame.jpg"}, "not a serial port");
  ExpectRefusal(Robot("ada", ".") + Arguments{"--base", "koala:port", "--camera-fov", "60"}, "positions need");
}

TEST_F(Program, SimulateLearnsWithoutCollisionsAndDrawsTheRun) {
  const auto result = JsonLines<v1::SimulationResult>(Run({"simulate", "--json", "--seed", "2", "--objects", "10",
                                                           "--annotate", "end.png", "--data-dir", "team"}))
                          .back();
  EXPECT_GE(result.learned(), 9);
  EXPECT_LE(result.concepts_per_object(), 1.25);
  EXPECT_LE(result.junk(), 1);
  EXPECT_EQ(result.collisions(), 0);
  EXPECT_LT(result.position_error_meters(), 0.4);
  EXPECT_TRUE(exists(scratch_ / "end.png"));
  for (const v1::Sighting& sighting : Sightings(In("team"))) EXPECT_TRUE(sighting.whereabouts().has_object());
}

}  // namespace

}  // namespace koalition
