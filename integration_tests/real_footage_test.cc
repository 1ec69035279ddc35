#include "integration_tests/program.h"
#include "testing/helpers.h"

namespace koalition {
namespace {

// From Debian's opencv-doc and visp-images-data.
const Path kOpenCvData = "/usr/share/doc/opencv-doc/examples/data";
const Path kVispData = "/usr/share/visp-images-data/ViSP-images";

class Footage : public Program {
 protected:
  // Skips the test if the footage is missing.
  void ExpectConcepts(const Path& recording, const testing::Matcher<size_t>& count) {
    if (!exists(recording)) GTEST_SKIP() << recording << " is missing";
    Run({"learn", "--data-dir", "team", recording});
    EXPECT_THAT(Concepts(In("team")).size(), count);
  }
};

TEST_F(Footage, PeopleWalkingByMakeNoConcept) { ExpectConcepts(kOpenCvData / "vtest.avi", 0); }

TEST_F(Footage, ACameraMovingRoundACubeMakesOneConcept) { ExpectConcepts(kVispData / "cube", 1); }

TEST_F(Footage, ACubeSlidAcrossADeskMakesOneConcept) { ExpectConcepts(kVispData / "mbt/cube", 1); }

TEST_F(Footage, ATaughtBoxIsFoundInClutter) {
  if (!exists(kOpenCvData / "box.png")) GTEST_SKIP() << kOpenCvData << " is missing";
  Record("ada", 1, {{1}});
  Run({"learn", "--data-dir", "team", "ada"});
  EXPECT_EQ(Recognize(In("team"), kOpenCvData / "box_in_scene.png"), "");
  Run({"concepts", "teach", "--data-dir", "team", "--name", "biscuits", kOpenCvData / "box.png"});
  EXPECT_EQ(Recognize(In("team"), kOpenCvData / "box_in_scene.png"), "biscuits");
}

}  // namespace
}  // namespace koalition
