#include <opencv2/imgproc.hpp>

#include "common/concepts/paper_classifier.h"
#include "common/concepts/recognition.h"
#include "common/concepts/shape.h"
#include "testing/helpers.h"
#include "testing/scenes.h"

namespace koalition {
namespace {

TEST(PaperMethod, GivesTheVerdictsOfThePapersTables) {
  struct Row {
    std::string sighting;
    std::vector<double> shape, texture;
    VerdictKind kind;
    std::string with;
  };
  using enum VerdictKind;
  const std::vector<Row> rows = {
      {"dolphin", {}, {}, kComplementary},
      {"vase", {.19}, {.09}, kComplementary},
      {"can", {.31, .26}, {.12, .12}, kComplementary},
      {"soda bottle", {.36, .28, .58}, {.28, .11, .40}, kComplementary},
      {"water bottle", {.43, .28, .53, .73}, {.15, .59, .20, .20}, kConfusedByShape, "soda bottle"},
      {"bottle", {.31, .17, .56, .61, .58}, {.08, .15, .65, .04, .12}, kConfusedByTexture, "can"},
      {"vase", {.25, .69, .42, .43, .41, .32}, {.16, 1.00, .23, .10, .08, .09}, kCoincident, "vase"},
      {"cone", {.31, .01, .28, .28, .33, .43}, {.05, .28, .43, .10, .14, .09}, kComplementary}};
  std::vector<std::string> concepts;
  for (const Row& row : rows) {
    ASSERT_EQ(row.shape.size(), concepts.size());
    std::vector<Comparison> comparisons;
    for (size_t i = 0; i < concepts.size(); ++i) comparisons.push_back({concepts[i], "", row.shape[i], row.texture[i]});
    const Judgement judgement = JudgeByScores(comparisons, {});
    EXPECT_EQ(judgement.kind, row.kind) << row.sighting;
    EXPECT_EQ(judgement.kind == kComplementary ? "" : judgement.comparisons[0].concept_id, row.with);
    if (judgement.kind != kCoincident) concepts.push_back(row.sighting);
  }
}

TEST(PaperMethod, CallsShapeOfOneAndTextureOfAnotherConfused) {
  EXPECT_NE(JudgeByScores({{"a", "", 0.9, 0.1}, {"b", "", 0.1, 0.9}}, {}).kind, VerdictKind::kCoincident);
}

TEST(ShapeDistances, DropOnlyTheWeakestComponent) {
  // A triangle in the plane of two blocks of pixels: a base of 20, and the query 2 above its middle.
  Silhouette left{};
  Silhouette right{};
  Silhouette query{};
  std::fill_n(right.begin(), 400, 255);
  std::fill_n(query.begin(), 400, 128);
  std::fill_n(query.begin() + 400, 4, 255);
  const Silhouette* known[] = {&left, &right};
  EXPECT_THAT(ShapeDistances(known, query), testing::Each(testing::DoubleNear(10, 0.05)));
  EXPECT_NEAR(ShapeDistances({known, 1}, right)[0], 20, 1e-6);
}

class Knowing : public testing::Test {
 protected:
  static Views Describe(const NewSighting& sighting) {
    Views views;
    for (const Cutout& cutout : sighting.cutouts) views.push_back(MakeView(cutout, 60));
    return views;
  }

  void Know(const std::string& id, const NewSighting& sighting, const std::string& name = "") {
    views_[id] = std::make_shared<Views>(Describe(sighting));
    KnownSighting known{id};
    for (const View& view : *views_[id]) known.signatures.push_back(view.cues.signature);
    library_.concepts.push_back(
        std::make_shared<Concept>(Concept{id, name, false, {std::make_shared<KnownSighting>(known)}}));
  }

  Judgement Judge(const NewSighting& sighting, const std::set<std::string>& others = {}) {
    return classifier_->Judge(Describe(sighting), library_, others);
  }
  Recognition Recognize(const Cutout& cutout) { return classifier_->Recognize(cutout, library_, CueChoice::kAll); }
  std::string Name(const Cutout& cutout) { return Recognize(cutout).match ? Recognize(cutout).match->id : ""; }

  std::map<std::string, std::shared_ptr<const Views>> views_;
  Library library_{.load = [this](const std::string& id) { return views_.at(id); }};
  std::unique_ptr<Classifier> classifier_ = MakeClassifier(DefaultProfile());
};

Cutout Grey(const Cutout& cutout) {
  Cutout grey{.mask = cutout.mask};
  cv::cvtColor(cutout.picture, grey.picture, cv::COLOR_BGR2GRAY);
  cv::cvtColor(grey.picture, grey.picture, cv::COLOR_GRAY2BGR);
  return grey;
}

TEST_F(Knowing, OneConceptDoesNotSwallowEverything) {
  Know("a", DrawSighting(1, 0, 6));
  for (int object = 2; object < 22; ++object) {
    EXPECT_EQ(Name(DrawCutout(object, 30, 2)), "") << object;
    EXPECT_NE(Judge(DrawSighting(object, 0, 2, 2)).kind, VerdictKind::kCoincident) << object;
  }
}

TEST_F(Knowing, FusesAnOverlappingPassAndReportsBothScores) {
  Know("a", DrawSighting(1, 0, 6));
  Know("b", DrawSighting(2, 0, 6));
  const Judgement judgement = Judge(DrawSighting(1, 83, 6, 2));
  ASSERT_EQ(judgement.kind, VerdictKind::kCoincident);
  EXPECT_EQ(judgement.comparisons[0].concept_id, "a");
  EXPECT_GT(judgement.comparisons[0].shape, kAlpha);
  EXPECT_GT(judgement.comparisons[0].texture, kAlpha);
  EXPECT_THAT(judgement.repeats, testing::IsEmpty());
  EXPECT_THAT(Judge(DrawSighting(1, 20, 3)).repeats, testing::ElementsAre("a"));
  EXPECT_NE(Judge(DrawSighting(1, 20, 3), {"a"}).kind, VerdictKind::kCoincident);
}

TEST_F(Knowing, DoesNotFuseOneDesignInTwoColours) {
  for (int object = 1; object <= 8; ++object) {
    NewSighting sighting = DrawSighting(object, 0, 2);
    library_.concepts.clear();
    Know("a", sighting);
    // Opposite hues at the same brightness.
    for (Cutout& cutout : sighting.cutouts) cutout.picture = cv::Mat(2 * Grey(cutout).picture - cutout.picture);
    EXPECT_NE(Judge(sighting).kind, VerdictKind::kCoincident) << object;
  }
}

TEST_F(Knowing, BridgesTwoConceptsUnlessTheyAreNamedDifferently) {
  const auto joined = [&] {
    return std::ranges::count(Judge(DrawSighting(1, 40, 8, 2)).comparisons, VerdictKind::kCoincident,
                              &Comparison::kind);
  };
  Know("front", DrawSighting(1, 0, 3), "left twin");
  Know("back", DrawSighting(1, 180, 3));
  EXPECT_EQ(joined(), 2);
  library_.concepts.pop_back();
  Know("back", DrawSighting(1, 180, 3), "right twin");
  EXPECT_EQ(joined(), 1);
}

TEST_F(Knowing, ScoresDoNotDriftAsTheTeamLearnsOtherThings) {
  Know("a", DrawSighting(1, 0, 3));
  const Cutout far_side = DrawCutout(1, 170, 2);
  const double before = Recognize(far_side).score;
  for (int object = 2; object < 32; ++object) Know(std::to_string(object), DrawSighting(object, 0, 2));
  EXPECT_EQ(Name(far_side), "a");
  EXPECT_NEAR(Recognize(far_side).score, before, 0.02);
}

TEST_F(Knowing, TwinsAreRivalsUntilTheyShareAName) {
  for (const char* id : {"a", "b", "c"}) Know(id, DrawSighting(1, 0, 3));
  EXPECT_LT(Recognize(DrawCutout(1, 10)).score, 0.34);
  library_.concepts.clear();
  for (const char* id : {"a", "b", "c"}) Know(id, DrawSighting(1, 0, 3), "chair");
  EXPECT_GT(Recognize(DrawCutout(1, 10)).score, 0.9);
}

TEST_F(Knowing, GreyAndColourCamerasUnderstandEachOther) {
  NewSighting grey = DrawSighting(2, 0, 6, 2);
  for (Cutout& cutout : grey.cutouts) cutout = Grey(cutout);
  Know("colour", DrawSighting(1, 0, 6));
  Know("grey", grey);
  EXPECT_EQ(Name(Grey(DrawCutout(1, 50, 3))), "colour");
  EXPECT_EQ(Name(DrawCutout(2, 50, 3)), "grey");
  EXPECT_EQ(Name(Grey(DrawCutout(3, 50, 3))), "");
  EXPECT_EQ(Judge(DrawSighting(2, 80, 4, 3)).kind, VerdictKind::kCoincident);
}

TEST_F(Knowing, FindsATexturedConceptInClutter) {
  Know("a", DrawSighting(5, 0, 4));
  cv::Mat photograph = DrawRoom(1, {640, 480});
  EXPECT_THAT(RecognizePicture(photograph, *classifier_, DefaultProfile(), library_, CueChoice::kAll),
              testing::IsEmpty());
  const cv::Rect truth = cv::boundingRect(DrawnObject(5).Paint(photograph, {400, 200}, 150, 20));
  const std::vector<Detection> found =
      RecognizePicture(photograph, *classifier_, DefaultProfile(), library_, CueChoice::kAll);
  ASSERT_EQ(found.size(), 1);
  const cv::Rect box = cv::boundingRect(found[0].outline);
  EXPECT_GT((box & truth).area(), 0.8 * (box | truth).area());
}

}  // namespace
}  // namespace koalition
