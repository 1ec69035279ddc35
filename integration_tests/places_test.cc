#include <filesystem>
#include <memory>
#include <string>

#include "common/vision/image_io.h"
#include "integration_tests/program.h"
#include "koalition/v1/cli.pb.h"
#include "testing/scenes.h"

namespace koalition {

namespace {

using testing::HasSubstr;

class Places : public Program {
 protected:
  void Shoot(const Path& path, int kind, int seed) {
    ASSERT_OK(MakeFolder((scratch_ / path).parent_path()));
    ASSERT_OK(WriteImage(scratch_ / path, DrawPlace(kind, seed)));
  }

  // Its camera goes round the folder NAME.
  void Show(const std::string& name, int kind) {
    for (int i = 0; i < 7; ++i) Shoot(absl::StrCat(name, "/", i, ".jpg"), kind, name[0] * 10 + i);
  }

  std::unique_ptr<Process> StartRobot(const std::string& name, const std::string& server) {
    return Start(
        Robot(name, "-") + At(server),
        {"bash", "-c",
         R"(exec "$@" < <(while [ -d $0 ]; do for f in $0/*.jpg; do cat $f || exit; sleep 0.1; done; done))", name});
  }

  std::string PlaceOf(const Process& robot) { return Status(At(robot.Address())).nodes(0).place(); }
};

TEST_F(Places, OneRobotTeachesAndAnotherKnowsWithTheCoordinatorOff) {
  Show("ada", 0);
  Show("ben", 0);
  const auto hub = Start(Server());
  const auto ada = StartRobot("ada", hub->Address());
  const auto ben = StartRobot("ben", hub->Address());
  const auto teach = [&](const char* place, const std::string& server) {
    return Eventually([&] {
      return Start(Arguments{"places", "teach", "--robot", "ada", place, "--seconds", "3"} + At(server))->Wait() == 0;
    });
  };
  ASSERT_TRUE(teach("library", hub->Address()));
  Show("ada", 1);
  SleepSeconds(1);
  ASSERT_TRUE(teach("stairs", ada->Address()));
  ASSERT_TRUE(Eventually([&] { return Status(At(ben->Address())).nodes(0).place_model() > 0; }));
  EXPECT_THAT(Run(Arguments{"places", "list"} + At(hub->Address())), HasSubstr("ada"));
  EXPECT_EQ(hub->Stop(), 0);
  EXPECT_TRUE(Eventually([&] { return PlaceOf(*ben) == "library"; }));
  Show("ben", 1);
  EXPECT_TRUE(Eventually([&] { return PlaceOf(*ben) == "stairs"; }));
  EXPECT_THAT(Run(Arguments{"places", "correct", "--robot", "ben", "stairs"} + At(ben->Address())),
              HasSubstr("stored"));
}

TEST_F(Places, TrainsFromAFolderAndEvaluatesOnRobotVisionsFiles) {
  std::string labels;
  for (int i = 0; i < 12; ++i) {
    Shoot(absl::StrCat("train/", i % 2 == 0 ? "Library" : "Stairs", "/", i, ".jpg"), i % 2, i);
    Shoot(absl::StrCat("test/std_cam/rgb_", i + 1, ".jpg"), i / 6, 50 + i);
    labels += absl::StrCat("rgb_", i + 1, ".jpg: ", i < 6 ? "Library" : "Stairs", "\r\n");
  }
  ASSERT_OK(MakeFolder(scratch_ / "test/locations"));
  ASSERT_OK(WriteFile(scratch_ / "test/locations/rgb.txt", labels));
  for (const std::string profile : {"default", "paper"}) {
    const Arguments train = Arguments{"places", "train", "train", "--json", "--profile", profile} + In(profile);
    EXPECT_EQ(JsonLines<v1::Model>(Run(train)).at(0).method(), profile == "paper" ? "phog" : "default");
    EXPECT_EQ(JsonLines<v1::Model>(Run(train)).at(0).version(), 1);
    const std::string out = Run(Arguments{"places", "evaluate", "test", "--sequence", "--json", "--run-file", "run",
                                          "--picture", "matrix.png"} +
                                In(profile));
    EXPECT_EQ(JsonLines<v1::PlaceEvaluation>(out).at(0).accuracy(), 100);
    EXPECT_THAT(*ReadFile(scratch_ / "run", 999), testing::EndsWith("\n00012 Stairs\n"));
    EXPECT_OK(ReadImage(scratch_ / "matrix.png"));
  }
  ExpectRefusal(Arguments{"places", "show"} + In("default"), "uses no objects");
  ASSERT_OK(MakeFolder(scratch_ / "train/Cellar"));
  ExpectRefusal(Arguments{"places", "train", "train"} + In("default"), "Cellar: the folder holds no images");
  Shoot("one/Library/1.jpg", 0, 1);
  ExpectRefusal(Arguments{"places", "train", "one"} + In("lonely"), "needs from 2 to 100 places");
}

TEST_F(Places, LearnsFromATableAndFromFeedback) {
  ASSERT_OK(WriteFile(scratch_ / "rooms.csv",
                      "place,objects\nbedroom,bed|lamp\nbedroom,bed\nkitchen,oven\nkitchen,oven|sink\n"));
  const auto ask = [&](const char* objects) {
    return JsonLines<v1::ClassifiedImage>(
               Run(Arguments{"places", "classify", "--json", "--objects", objects} + In("team")))
        .at(0)
        .place();
  };
  Run(Arguments{"places", "train", "rooms.csv", "--method", "objects"} + In("team"));
  EXPECT_EQ(ask("Lamp, bed"), "bedroom");
  EXPECT_EQ(ask("kettle"), "");
  ExpectRefusal(Arguments{"places", "correct", "Kitchen", "--objects", "kettle"} + In("team"),
                "the places are: bedroom, kitchen");
  Run(Arguments{"places", "correct", "kitchen", "--objects", "kettle"} + In("team"));
  EXPECT_EQ(ask("kettle"), "kitchen");
  Run(Arguments{"places", "show"} + In("team"));
  EXPECT_OK(ReadImage(scratch_ / "places.png"));
  Run(Arguments{"models", "rollback", "places"} + In("team"));
  EXPECT_EQ(ask("kettle"), "");
  EXPECT_THAT(Run(Arguments{"models", "list"} + In("team")), HasSubstr("in use, as version 1"));
}

TEST_F(Places, WhereTellsWhoSawAnObjectLastAndInWhatPlace) {
  Record("ada", 1, {{1}});
  ASSERT_OK(MakeFolder(scratch_ / "train/bench"));
  for (int i = 8; i < 24; ++i)
    std::filesystem::copy(scratch_ / absl::StrCat("ada/frame", i, ".jpg"), scratch_ / "train/bench");
  for (int i = 0; i < 5; ++i) Shoot(absl::StrCat("train/stairs/", i, ".jpg"), 1, i);
  Run(Arguments{"places", "train", "train"} + In("hub"));
  const auto hub = Start(Server());
  Record("none", 1, {});
  for (const char* source : {"none", "ada"})
    Run(Robot("ada", source) + At(hub->Address()) + Arguments{"--exit-when-synced"});
  Run(Arguments{"concepts", "name", Concepts(At(hub->Address())).at(0).id(), "mug"} + At(hub->Address()));
  EXPECT_THAT(Run(Arguments{"where", "mug"} + At(hub->Address())),
              testing::ContainsRegex("last seen by ada at 2.*, in bench"));
  ExpectRefusal(Arguments{"where", "hat"} + At(hub->Address()), "nothing is called 'hat'");
}

}  // namespace

}  // namespace koalition
