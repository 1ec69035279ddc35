#include <opencv2/imgproc.hpp>

#include "common/vision/image_io.h"
#include "integration_tests/program.h"
#include "testing/helpers.h"

namespace koalition {
namespace {

using testing::HasSubstr;
using testing::SizeIs;

TEST_F(Program, DemoShowsTheTeamBeatingEachRobotAlone) {
  const std::string out = Run({"demo", "--json", "--seed", "3"});
  const size_t first = out.find("{\"robot\"");
  const auto accuracies = JsonLines<v1::RobotAccuracy>(out.substr(first, out.find("{\"message\"") - first));
  EXPECT_THAT(JsonLines<v1::Sighting>(out.substr(0, first)), SizeIs(testing::Ge(12)));
  ASSERT_THAT(accuracies, SizeIs(3));
  double gain = 0;
  for (const v1::RobotAccuracy& accuracy : accuracies) gain += (accuracy.team() - accuracy.alone()) / 3;
  EXPECT_GT(gain, 15);
  EXPECT_OK(ReadImage(scratch_ / "koalition-demo.jpg"));
}

TEST_F(Program, LearningTwiceAddsNothingUnderEitherProfile) {
  Record("ada", 1, {{1}, {2}});
  Record("ben", 2, {{2, 60}});
  std::filesystem::copy(scratch_ / "ada", scratch_ / "copy");
  for (const std::string profile : {"default", "paper"}) {
    Run({"learn", "--data-dir", profile, "--profile", profile, "ada", "ben/"});
    const std::string before = Listing(In(profile));
    const size_t concepts = Concepts(In(profile)).size();
    Run({"learn", "--data-dir", profile, "ada"});
    EXPECT_EQ(Listing(In(profile)), before);
    Run({"learn", "--data-dir", profile, "copy"});
    EXPECT_THAT(Concepts(In(profile)), SizeIs(concepts));
  }
  EXPECT_THAT(Concepts(In("default")), SizeIs(2));
  ExpectRefusal({"learn", "--data-dir", "paper", "--profile", "default", "ada"}, "made with the profile 'paper'");
}

TEST_F(Program, FramesAsPeopleSaveThemGiveTheSameResult) {
  Record("clean", 1, {{1}, {2}});
  const Path messy = scratch_ / "año nuevo";
  ASSERT_OK(MakeFolder(messy));
  std::string stream;
  for (int i = 0; i < 56; ++i) {
    const Path original = scratch_ / "clean" / absl::StrCat("frame", i, ".jpg");
    stream += *ReadFile(original, kMaxImageBytes);
    cv::Mat frame;
    cv::resize(*ReadImage(original), frame, {}, 2.5, 2.5);
    if (i % 4 == 1) frame.convertTo(frame, CV_16U, 257);
    if (i % 4 == 2) cv::cvtColor(frame, frame, cv::COLOR_BGR2BGRA);
    ASSERT_OK(WriteImage(messy / absl::StrCat("Frame ", i, std::array{".JPG", ".png", ".PNG", ".jpeg"}[i % 4]), frame));
  }
  for (const char* litter : {".DS_Store", "._Frame 1.jpg", "Thumbs.db"}) ASSERT_OK(WriteFile(messy / litter, "litter"));
  ASSERT_OK(WriteFile(scratch_ / "stream", stream));
  Run({"learn", "--data-dir", "team", "clean", messy, "--annotate", "seen"});
  const auto hub = Start({"server", "--data-dir", "team", "--listen", "127.0.0.1:0"});
  EXPECT_EQ(
      Process(scratch_.path(), Robot("piped", "-") + At(hub->Address()) + Arguments{"--exit-when-synced"}, {}, "stream")
          .Wait(),
      0);
  const std::vector<v1::Concept> concepts = Concepts(At(hub->Address()));
  ASSERT_THAT(concepts, SizeIs(2));
  for (const v1::Concept& known : concepts) {
    ASSERT_THAT(known.sightings(), SizeIs(3));
    for (const v1::Sighting& sighting : known.sightings())
      EXPECT_EQ(sighting.first_frame(), known.sightings(0).first_frame());
  }
  EXPECT_THAT(*ListImages(scratch_ / "seen" / "año nuevo"), SizeIs(56));
}

TEST_F(Program, ADamagedFrameIsNamedAndSkipped) {
  Record("ada", 1, {{1}});
  std::filesystem::resize_file(scratch_ / "ada/frame12.jpg", 2000);
  for (const char* command : {"learn", "recognize"}) {
    const auto process = Start({command, "--data-dir", "team", "ada"});
    EXPECT_EQ(process->Wait(), 3);
    EXPECT_THAT(process->errors(), HasSubstr("frame12.jpg: damaged"));
  }
  EXPECT_EQ(Sightings(In("team")).at(0).last_frame(), 23);
}

TEST_F(Program, EachMistakeGetsOneLineThatNamesItsCause) {
  Record("ada", 1, {});
  ASSERT_OK(MakeFolder(scratch_ / "empty"));
  ASSERT_OK(WriteFile(scratch_ / "huge.pgm", "P5 9000 9000 255\n0"));
  ASSERT_OK(WriteFile(scratch_ / "typo.conf", "data_dri = team\n"));
  const auto hub = Start(Server());
  const std::string address = hub->Address();
  ExpectRefusal(Robot("ada", "nowhere"), "nowhere: No such file");
  ExpectRefusal({"learn", "--data-dir", "team", "empty"}, "holds no images");
  ExpectRefusal({"server", "--data-dir", "other", "--listen", address}, "Address already in use");
  ExpectRefusal({"server", "--data-dir", "other", "--listen", "0.0.0.0:0"}, "koalition certs init");
  ExpectRefusal({"learn", "--data-dir", "hub", "ada"}, "in use");
  ExpectRefusal({"learn", "--data-dir", "team", "ada", "--annotate", "./ada/"}, "would write over ada");
  for (const auto& [text, cause] :
       {std::pair("data-dir = a\rdata_dir = b", "twice"), {"data-dir = \"a", "quote"}, {"data-dir = “a”", "quote"}}) {
    ASSERT_OK(WriteFile(scratch_ / "bad.conf", text));
    ExpectRefusal({"status", "--config", "bad.conf"}, cause);
  }
  ExpectRefusal({"status", "--data-dir", "empty"}, "not a data folder");
  ExpectRefusal({"status", "--config", "typo.conf"}, "unknown key 'data-dri'");
  ExpectRefusal({"recognize", "--server", address, "huge.pgm"}, "9000x9000 is over the limit");
  ExpectRefusal({"concepts", "show", "--server", address, "mug"}, "nothing is called 'mug'");
  EXPECT_EQ(hub->Stop(), 0);
  ExpectRefusal({"status", "--server", address}, "cannot reach " + address);
}

TEST_F(Program, FlagsBeatVariablesWhichBeatTheConfigFile) {
  Record("ada", 1, {});
  ASSERT_OK(
      WriteFile(scratch_ / "a.conf", "\xEF\xBB\xBF# From Notepad\r\ndata_dir = from the file\r\nname = \"ada\"\r\n"));
  const Arguments learn = {"learn", "ada", "--config", "a.conf"};
  Run(learn + In("flag"), {"env", "KOALITION_DATA_DIR=variable"});
  EXPECT_TRUE(exists(scratch_ / "flag") && !exists(scratch_ / "variable"));
  Run(learn, {"env", "KOALITION_DATA_DIR=variable"});
  EXPECT_TRUE(exists(scratch_ / "variable") && !exists(scratch_ / "from the file"));
  Run(learn);
  EXPECT_TRUE(exists(scratch_ / "from the file"));
}

TEST_F(Program, EveryCommandHasHelpWithAnExample) {
  std::vector<Arguments> commands;
  for (const char* name : {"demo", "simulate", "where", "export", "learn", "recognize", "server", "agent", "status",
                           "backup", "restore", "verify"})
    commands.push_back({name});
  for (const char* name :
       {"list", "show", "confused", "name", "merge", "separate", "split", "ignore", "forget", "teach"})
    commands.push_back({"concepts", name});
  for (const char* name : {"list", "stop", "resume", "drive", "goto"}) commands.push_back({"robots", name});
  for (const char* name : {"train", "teach", "correct", "survey", "list", "forget", "classify", "evaluate", "show"})
    commands.push_back({"places", name});
  for (const char* name : {"add", "promote", "find", "list", "remove"}) commands.push_back({"landmarks", name});
  for (const char* name : {"show", "export", "import"}) commands.push_back({"maps", name});
  for (const char* name : {"issue", "revoke"}) commands.push_back({"tokens", name});
  for (const char* name : {"list", "rollback"}) commands.push_back({"models", name});
  for (const char* name : {"check", "stop"}) commands.push_back({"base", name});
  for (const char* name : {"init", "issue", "revoke"}) commands.push_back({"certs", name});
  for (const Arguments& command : commands) {
    EXPECT_THAT(Run(command + Arguments{"--help"}),
                testing::AllOf(HasSubstr("Example:\n  koalition " + command[0]), HasSubstr("--json")));
  }
}

TEST_F(Program, AnOperatorCorrectsWhatTheTeamKnows) {
  Record("ada", 1, {{1}, {2}});
  Photograph("one.jpg", 1);
  Photograph("two.jpg", 2);
  Photograph("three.jpg", 3);
  const Arguments team = In("team");
  const auto concepts = [&](const Arguments& arguments) { return Run(Arguments{"concepts"} + arguments + team); };
  Run(Arguments{"learn", "ada"} + team);
  EXPECT_EQ(Recognize(team, "three.jpg"), "");
  concepts({"teach", "--name", "taza ñ", "three.jpg"});
  EXPECT_EQ(Recognize(team, "three.jpg"), "taza ñ");
  concepts({"name", Recognize(team, "one.jpg"), "mug"});
  concepts({"merge", "mug", Recognize(team, "two.jpg")});
  EXPECT_EQ(Recognize(team, "two.jpg"), "mug");
  concepts({"split", "mug"});
  EXPECT_NE(Recognize(team, "two.jpg"), "mug");
  EXPECT_THAT(concepts({"show", "mug", "--picture", "mug.png"}),
              testing::AllOf(HasSubstr("ada"), HasSubstr("separated")));
  EXPECT_OK(ReadImage(scratch_ / "mug.png"));
  concepts({"ignore", "mug"});
  EXPECT_THAT(Run(Arguments{"recognize", "one.jpg"} + team), HasSubstr("nothing"));
  concepts({"ignore", "mug", "--undo"});
  Run(Arguments{"recognize", "one.jpg", "--annotate", "out.png"} + team);
  EXPECT_GT(cv::norm(*ReadImage(scratch_ / "out.png"), *ReadImage(scratch_ / "one.jpg")), 0);
}

TEST_F(Program, ExportKeepsANameTextInEveryFormat) {
  Record("ada", 1, {{1}});
  Photograph("one.jpg", 1);
  Run({"learn", "--data-dir", "team", "ada"});
  const std::string id = Recognize(In("team"), "one.jpg");
  Run({"concepts", "name", id, "=1+1,\"/..", "--data-dir", "team"});
  Run({"export", "out", "one.jpg", "--data-dir", "team"});
  EXPECT_OK(ReadImage(scratch_ / "out" / (id + ".jpg")));
  EXPECT_THAT(*ReadFile(scratch_ / "out/concepts.csv", 9999), HasSubstr(id + R"(","'=1+1,""/..",)"));
  EXPECT_EQ(
      JsonLines<v1::ListConceptsResponse>(*ReadFile(scratch_ / "out/concepts.json", 9999)).at(0).concepts(0).name(),
      "=1+1,\"/..");
  const v1::Coco coco = JsonLines<v1::Coco>(*ReadFile(scratch_ / "out/detections.json", 99999)).at(0);
  EXPECT_EQ(coco.images(0).width(), 320);
  EXPECT_EQ(coco.annotations(0).category_id(), coco.categories(0).id());
  EXPECT_GT(coco.annotations(0).bbox(2), 20);
  ExpectRefusal({"export", "out", "--data-dir", "team"}, "not empty");
}

// Each released data format has a folder in integration_tests/data, which every later release must open whole.
TEST_F(Program, OpensWhatEarlierReleasesStored) {
  std::filesystem::copy(Path(KOALITION_TEST_DATA) / "format-1", scratch_ / "old");
  Photograph("one.jpg", 1000, 20);
  EXPECT_THAT(Run({"verify", "--data-dir", "old"}), HasSubstr("is whole"));
  EXPECT_THAT(Sightings(In("old")), SizeIs(1));
  EXPECT_EQ(Recognize(In("old"), "one.jpg"), "mug");
}

TEST_F(Program, VerifyFindsADamagedPicture) {
  Record("ada", 1, {{1}});
  Run({"learn", "--data-dir", "team", "ada"});
  EXPECT_THAT(Run({"verify", "--data-dir", "team"}), HasSubstr("is whole"));
  std::string database = *ReadFile(scratch_ / "team/journal.sqlite", 1 << 26);
  database.at(database.find("JFIF")) = 'j';
  ASSERT_OK(WriteFile(scratch_ / "team/journal.sqlite", database));
  ExpectRefusal({"verify", "--data-dir", "team"}, "does not match its hash");
  std::filesystem::resize_file(scratch_ / "team/journal.sqlite", 0);
  ExpectRefusal({"verify", "--data-dir", "team"}, "missing or empty");
}

}  // namespace
}  // namespace koalition
