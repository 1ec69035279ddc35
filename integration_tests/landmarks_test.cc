#include <memory>
#include <string>

#include "common/vision/image_io.h"
#include "integration_tests/counting_proxy.h"
#include "integration_tests/program.h"
#include "koalition/v1/cli.pb.h"
#include "simulator/poster.h"
#include "testing/scenes.h"

namespace koalition {

namespace {

using testing::HasSubstr;

class Landmarks : public Program {
 protected:
  // Writes NAME.png, and a room with it in NAME/room.jpg.
  void Draw(const std::string& name, uint64_t seed) {
    SeededRandom random(seed);
    const cv::Mat print = Poster({}, 0, random).sizes[0];
    cv::Mat room = DrawRoom(seed, {480, 360});
    print.copyTo(room(cv::Rect({100, 80}, print.size())));
    ASSERT_OK(MakeFolder(scratch_ / name));
    ASSERT_OK(WriteImage(scratch_ / (name + ".png"), print));
    ASSERT_OK(WriteImage(scratch_ / name / "room.jpg", room));
  }

  std::string Find(const Arguments& where, const std::string& path) {
    const auto line = JsonLines<v1::RecognizedImage>(Run(Arguments{"landmarks", "find", "--json", path} + where)).at(0);
    return line.detections().empty() ? "" : line.detections(0).name();
  }
};

TEST_F(Landmarks, ARobotFindsOfflineWhatWasTaughtAndFetchesOnlyWhatIsNew) {
  const auto hub = Start(Server());
  const Arguments at = At(hub->Address());
  CountingProxy proxy(hub->Address());
  Record("none", 1, {});
  const Arguments sync = Robot("ada", "none") + At(proxy.address()) + Arguments{"--exit-when-synced"};
  size_t before = 0;
  for (int i = 1; i <= 5; ++i) {
    if (i == 5) Run(sync), before = proxy.bytes();
    Draw(std::to_string(i), i);
    Run(Arguments{"landmarks", "add", "--name", absl::StrCat("sign ", i), absl::StrCat(i, ".png")} + at);
  }
  Run(sync);
  EXPECT_LT(proxy.bytes() - before, before / 2);
  EXPECT_THAT(Run(Robot("ada", "5") + Arguments{"--exit-when-synced"}), HasSubstr("frame 0: sign 5"));
  Run(sync);
  EXPECT_THAT(Run(Arguments{"maps", "show"} + at), testing::ContainsRegex("sign 5 +ada"));
  EXPECT_OK(ReadImage(scratch_ / "map.png"));
}

TEST_F(Landmarks, AreAddedPromotedRemovedAndRolledBack) {
  const Arguments team = In("team");
  const auto run = [&](const Arguments& arguments) { return Run(Arguments{"landmarks"} + arguments + team); };
  Draw("front", 1);
  Draw("back", 2);
  run({"add", "--name", "box", "front.png"});
  run({"add", "--name", "box", "--box", "100,80,224,160", "back/room.jpg"});
  for (const char* side : {"front", "back"}) EXPECT_EQ(Find(team, side), "box");
  EXPECT_THAT(run({"add", "--name", "copy", "front.png"}), HasSubstr("near twin of box"));
  Run(Arguments{"models", "rollback", "landmarks", "1"} + team);
  EXPECT_EQ(Find(team, "back"), "");
  run({"remove", "box"});
  EXPECT_EQ(Find(team, "front"), "copy");
  ExpectRefusal(Arguments{"models", "rollback", "landmarks", "3"} + team, "since been erased");

  ASSERT_OK(WriteImage(scratch_ / "blank.png", cv::Mat::zeros(99, 99, CV_8UC3)));
  ExpectRefusal(Arguments{"landmarks", "add", "--name", "wall", "back.png", "blank.png"} + team,
                "blank.png: the picture is blank");
  Record("ada", 1, {{1}});
  Photograph("one.jpg", 1);
  Run(Arguments{"learn", "ada"} + team);
  run({"promote", Concepts(team).at(0).id(), "--name", "mug"});
  EXPECT_EQ(Find(team, "one.jpg"), "mug");
  EXPECT_THAT(run({"list"}), testing::AllOf(HasSubstr("mug"), testing::Not(HasSubstr("wall"))));
}

TEST_F(Landmarks, AMapIsExportedAndImportedAndAJourneyIsCancelled) {
  Run({"simulate", "--robots", "1", "--posters", "14", "--seconds", "70", "--data-dir", "hub"});
  const auto hub = Start(Server());
  const Arguments at = At(hub->Address());
  Run(Arguments{"maps", "export", "first.yaml"} + at);
  const std::string map = *ReadFile(scratch_ / "first.yaml", 1 << 20);
  EXPECT_THAT(map, HasSubstr("distance_meters"));
  ASSERT_OK(WriteFile(scratch_ / "bad.yaml",
                      "edges: [{from: poster1, to: moon, heading_degrees: 0, distance_meters: 1, turn_degrees: 0}]"));
  ExpectRefusal(Arguments{"maps", "import", "bad.yaml"} + at, "no landmark is called 'moon'");
  Run(Arguments{"maps", "export", "second.yaml"} + at);
  Run(Arguments{"maps", "import", "second.yaml"} + at);
  Run(Arguments{"maps", "export", "third.yaml"} + at);
  EXPECT_EQ(*ReadFile(scratch_ / "third.yaml", 1 << 20), map);

  const auto ben = Start(Arguments{"agent", "--name", "ben", "--data-dir", "ben", "--base", "sim:1"} + at);
  std::unique_ptr<Process> journey;
  ASSERT_TRUE(Eventually([&] {
    journey = Start(Arguments{"robots", "goto", "ben", "poster1"} + at);
    return WaitUntil([&] { return !(journey->out() + journey->errors()).empty(); }, 10) && !journey->out().empty();
  }));
  EXPECT_EQ(journey->Stop(SIGINT), 1);
  EXPECT_THAT(journey->errors(), HasSubstr("ben: an operator cancelled it"));
}

}  // namespace

}  // namespace koalition
