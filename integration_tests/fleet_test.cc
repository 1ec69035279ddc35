#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/vision/image_io.h"
#include "integration_tests/program.h"
#include "testing/helpers.h"

namespace koalition {
namespace {

using testing::SizeIs;
const Arguments kExit = {"--exit-when-synced"};

TEST_F(Program, ARobotRecognisesWhatOnlyAnotherSawWithTheCoordinatorOff) {
  Record("ada", 1, {{1}});
  Record("ben", 2, {{2}});
  Photograph("one.jpg", 1);
  const auto hub = Start(Server());
  const auto ben = Start(Robot("ben", "ben") + At(hub->Address()));
  Run(Robot("ada", "ada") + At(hub->Address()) + kExit + Arguments{"--share", "offline"});
  const std::string id = Recognize(At(hub->Address()), "one.jpg");
  Run(Arguments{"concepts", "name", id, "mug"} + At(hub->Address()));
  ASSERT_TRUE(Eventually([&] {
    return Concepts(At(ben->Address())).size() == 2 && Listing(At(ben->Address())) == Listing(At(hub->Address()));
  }));
  EXPECT_EQ(hub->Stop(), 0);
  EXPECT_EQ(Recognize(At(ben->Address()), "one.jpg"), "mug");
  ExpectRefusal(Arguments{"concepts", "forget", "mug"} + At(ben->Address()), "only a coordinator");
  EXPECT_EQ(ben->Stop(), 0);
  EXPECT_THAT(Run(Robot("ben", "ada") + kExit), testing::HasSubstr(": mug "));
}

TEST_F(Program, KillingTheAgentAndThenTheCoordinatorLosesAndDoublesNothing) {
  Record("ada", 1, {{1}, {2}, {3}, {4}, {5}, {6}, {7}});
  Record("ben", 2, {{5, 100}, {6, 100}, {7, 100}, {8}, {9}, {10}, {11}});
  auto hub = Start(Server());
  const std::string address = hub->Address();
  const Arguments ada = Robot("ada", "ada") + At(address) + kExit;
  const auto ben = Start(Robot("ben", "ben") + At(address));
  auto robot = Start(ada);
  std::vector<v1::Sighting> acknowledged;
  const auto wait_for = [&](size_t count) {
    return Eventually([&] { return (acknowledged = Sightings(At(address))).size() >= count; });
  };
  ASSERT_TRUE(wait_for(3));
  EXPECT_EQ(robot->Stop(SIGKILL), 128 + SIGKILL);
  robot = Start(ada);
  ASSERT_TRUE(wait_for(7));
  hub->Stop(SIGKILL);
  hub = Start(Server(address));
  ASSERT_EQ(hub->Address(), address);
  ASSERT_TRUE(Eventually([&] { return Sightings(At(address)).size() >= 14; }));
  EXPECT_EQ(robot->Wait(), 0);
  Run(ada);

  std::set<std::string> ids;
  std::set<std::pair<std::string, int>> passes;
  for (const v1::Sighting& sighting : Sightings(At(address))) {
    ids.insert(sighting.id());
    EXPECT_TRUE(passes.emplace(sighting.robot(), sighting.first_frame()).second);
  }
  EXPECT_THAT(passes, SizeIs(14));
  for (const v1::Sighting& sighting : acknowledged) EXPECT_TRUE(ids.contains(sighting.id()));
  EXPECT_EQ(Listing(In("ada.data")), Listing(At(address)));
  EXPECT_TRUE(Eventually([&] { return Listing(At(ben->Address())) == Listing(At(address)); }));
}

TEST_F(Program, PeersFuseProvisionallyAndYieldToACoordinatorThatOnlyOneCanReach) {
  Record("ada", 1, {{1}});
  Record("ben", 2, {{1, 100}, {2}});
  auto hub = Start(Server());
  const std::string address = hub->Address();
  hub->Stop();
  const auto ada = Start(Robot("ada", "ada") + At(address));
  const auto ben = Start(Robot("ben", "ben") + Arguments{"--peer", ada->Address()});
  ASSERT_TRUE(Eventually([&] { return Sightings(At(ada->Address())).size() == 3; }));
  EXPECT_THAT(Concepts(At(ada->Address())), SizeIs(2));
  EXPECT_TRUE(Sightings(At(ada->Address()))[0].verdict().provisional());
  hub = Start(Server(address));
  hub->Address();
  EXPECT_TRUE(Eventually(
      [&] { return Sightings(At(address)).size() == 3 && Listing(At(ben->Address())) == Listing(At(address)); }));
}

TEST_F(Program, RobotsLearnEachOthersAddressesAndAStuckOneDelaysNobody) {
  Record("empty", 1, {});
  Record("cyd", 1, {{1}});
  const auto hub = Start(Server());
  const auto ada = Start(Robot("ada", "empty") + At(hub->Address()));
  const auto ben = Start(Robot("ben", "empty") + At(hub->Address()));
  const auto ada_sees_ben = [&] {
    return std::ranges::any_of(Status(At(ada->Address())).nodes(),
                               [](const auto& node) { return node.name() == "ben" && node.connected(); });
  };
  ASSERT_TRUE(Eventually(ada_sees_ben));
  ben->Signal(SIGSTOP);
  Run(Robot("cyd", "cyd") + At(hub->Address()) + kExit);
  EXPECT_TRUE(Eventually([&] { return Concepts(At(ada->Address())).size() == 1; }));
  EXPECT_TRUE(Eventually([&] { return !ada_sees_ben(); }));
  ben->Signal(SIGCONT);
  EXPECT_TRUE(Eventually([&] { return Concepts(At(ben->Address())).size() == 1; }));
}

TEST_F(Program, ACloneLosesNothingAndStatusReportsIt) {
  for (const int object : {1, 2, 3}) Record(std::to_string(object), 1, {{static_cast<uint64_t>(object)}});
  Run(Robot("ada", "1") + kExit);
  std::filesystem::copy(scratch_ / "ada.data", scratch_ / "clone");
  const auto hub = Start(Server());
  const auto ada = Start(Robot("ada", "2") + At(hub->Address()));
  const auto clone =
      Start(Arguments{"agent", "--name", "ada", "--data-dir", "clone", "--source", "3"} + At(hub->Address()));
  EXPECT_TRUE(Eventually([&] { return Concepts(At(ada->Address())).size() == 3; }));
  EXPECT_TRUE(Eventually(
      [&] { return std::ranges::count_if(Status(At(hub->Address())).nodes(), &v1::NodeStatus::duplicate_name) == 2; }));
  EXPECT_FALSE(Status(At(hub->Address())).nodes(1).release().empty());
}

TEST_F(Program, ABackupOfARunningCoordinatorRestoresAndTheRobotsFillTheGap) {
  Record("early", 1, {{1}});
  Record("late", 1, {{2}});
  auto hub = Start(Server());
  const std::string address = hub->Address();
  Run(Robot("ada", "early") + At(address) + kExit);
  Run({"backup", "--data-dir", "hub", "monday"});
  Run(Robot("ada", "late") + At(address) + kExit);
  const std::string before = Listing(At(address));
  hub->Stop(SIGKILL);
  ExpectRefusal({"restore", "--data-dir", "hub", "monday"}, "holds data already");
  std::filesystem::remove_all(scratch_ / "hub");
  Run({"restore", "--data-dir", "hub", "monday"});
  EXPECT_THAT(Concepts(In("hub")), SizeIs(1));
  hub = Start(Server(address));
  Run(Robot("ada", "late") + At(address) + kExit);
  EXPECT_EQ(Listing(At(address)), before);
}

TEST_F(Program, ForgetLeavesNoPictureOnAnyDisk) {
  Record("ada", 1, {{1}});
  const auto hub = Start(Server());
  const auto ada = Start(Robot("ada", "ada") + At(hub->Address()));
  const auto has_pictures = [&](const char* folder) {
    return std::ranges::any_of(std::filesystem::directory_iterator(scratch_ / folder), [](const auto& file) {
      return ReadFile(file, 1 << 26).value_or("").find("JFIF") != std::string::npos;
    });
  };
  ASSERT_TRUE(Eventually([&] { return Concepts(At(hub->Address())).size() == 1; }));
  ASSERT_TRUE(has_pictures("hub") && has_pictures("ada.data"));
  Run(Arguments{"concepts", "forget", Concepts(At(hub->Address()))[0].id()} + At(hub->Address()));
  EXPECT_FALSE(has_pictures("hub"));
  EXPECT_TRUE(Eventually([&] { return !has_pictures("ada.data"); }));
}

TEST_F(Program, SigtermFinishesTheOpenSightingOfALiveSource) {
  ASSERT_EQ(mkfifo((scratch_ / "camera").c_str(), 0600), 0);
  const Descriptor camera(open((scratch_ / "camera").c_str(), O_RDWR | O_CLOEXEC));
  Process ada(scratch_.path(), Robot("ada", "-") + Arguments{"--annotate", "seen"}, {}, "camera");
  const DrawnObject object(1);
  DrawnCamera lens(1);
  for (int i = 0; !exists(scratch_ / "seen" / "000008-annotated.jpg"); ++i) {
    const std::string jpeg = EncodeJpeg(lens.Shoot(&object, 10 * i), 90);
    ASSERT_EQ(write(camera.get(), jpeg.data(), jpeg.size()), jpeg.size());
    ASSERT_TRUE(
        Eventually([&] { return ListImages(scratch_ / "seen").value_or(std::vector<ImageFile>()).size() > i; }));
  }
  EXPECT_EQ(ada.Stop(SIGTERM), 0);
  EXPECT_THAT(Concepts(In("ada.data")), SizeIs(1));
}

}  // namespace
}  // namespace koalition
