#include <gmock/gmock.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <opencv2/imgproc.hpp>
#include <string>
#include <utility>
#include <vector>

#include "common/places/narf.h"
#include "common/places/object_graph.h"
#include "common/places/online_svm.h"
#include "common/places/ridge.h"
#include "common/places/room_table.h"
#include "common/vision/float_vectors.h"
#include "testing/helpers.h"
#include "testing/scenes.h"

namespace koalition {

namespace {

using testing::ElementsAre;

std::unique_ptr<PlaceModel> Train(const std::string& method, const std::vector<int>& sizes,
                                  const std::function<Sample(int, int)>& draw) {
  std::vector<Example> examples;
  std::vector<std::string> names;
  for (int place = 0; place < sizes.size(); ++place) {
    names.push_back(std::to_string(place));
    for (int i = 0; i < sizes[place]; ++i)
      examples.push_back({place, 5 * place + i % 5, [=] { return draw(place, i); }});
  }
  return LoadPlaceModel(TrainPlaces(method, names, examples).value().parts).value();
}

Sample Photo(int kind, int seed) { return {DrawPlace(kind, seed)}; }

TEST(Multiply, AgreesWithOpenCvAtAwkwardSizes) {
  for (const cv::Vec3i& size : {cv::Vec3i(1, 1, 1), {7, 300, 33}, {13, 129, 128}}) {
    cv::Mat1f a(size[0], size[1]);
    cv::Mat1f b(size[1], size[2]);
    cv::randn(a, 0, 1);
    cv::randn(b, 0, 1);
    EXPECT_LT(cv::norm(Multiply(a, b), a * b, cv::NORM_INF), 1e-3);
  }
}

TEST(Ridge, HeldOutScoresAreThoseOfTrainingWithoutTheClip) {
  cv::Mat1f points(9, 4);
  cv::randn(points, 0, 1);
  const cv::Mat1f kernel = points * points.t();
  const Ridge all =
      FitRidge(kernel, {0, 1, 0, 1, 1, 0, 0, 1, 0}, 2, {0, 0, 1, 1, 1, 1, 2, 2, 2}, std::vector(9, 1.0F), 0.3F);
  const Ridge rest =
      FitRidge(kernel(cv::Rect(0, 0, 6, 6)), {0, 1, 0, 1, 1, 0}, 2, {0, 0, 1, 1, 1, 1}, std::vector(6, 1.0F), 0.3F);
  EXPECT_LT(cv::norm(all.held_out.rowRange(6, 9), kernel(cv::Rect(0, 6, 6, 3)) * rest.coefficients), 1e-3);
}

TEST(Places, EachPictureMethodLearnsClassesOfVeryUnequalSize) {
  for (const char* method : {"default", "phog", "behaviour"}) {
    const auto model = Train(method, {40, 5}, Photo);
    for (int i = 0; i < 6; ++i) EXPECT_EQ(model->Classify(Photo(i % 2, 100 + i)).best, i % 2) << method;
  }
}

TEST(Places, GivesNoPlaceForACoveredLensOrAnUntaughtKind) {
  const auto model = Train("default", {10, 10}, Photo);
  cv::Mat dark(240, 320, CV_8UC3);
  cv::randn(dark, cv::Scalar::all(14), cv::Scalar::all(6));
  cv::Mat finger(2, 2, CV_8UC3);
  cv::randu(finger, cv::Scalar(0, 0, 60), cv::Scalar(40, 40, 200));
  cv::resize(finger, finger, dark.size());
  EXPECT_EQ(model->Classify({dark}).best, -1);
  EXPECT_EQ(model->Classify({finger + dark}).best, -1);
  EXPECT_TRUE(model->Classify(Photo(1, 99)).sure);
  EXPECT_FALSE(model->Classify(Photo(2, 99)).sure);
}

TEST(Places, SaysWhyLessonsGiveNoModel) {
  const std::vector<Example> examples = {{0, 0, [] { return Photo(0, 1); }},
                                         {1, 1, [] { return Sample{cv::Mat::zeros(99, 99, CV_8UC3)}; }}};
  EXPECT_ERROR(TrainPlaces("default", {"hall"}, {examples[0]}), "1 place has samples");
  for (const char* method : {"default", "phog", "behaviour"})
    EXPECT_ERROR(TrainPlaces(method, {"hall", "cellar"}, examples), "'cellar' has no");
  EXPECT_ERROR(TrainPlaces("objects", {"hall", "cellar"}, examples), "no named objects");
  EXPECT_ERROR(LoadPlaceModel({"default", {"hall", "cellar"}}), "do not fit");
}

TEST(Places, ASequenceNoticesAKidnappingAtOnceAndNeverUsesLaterFrames) {
  const auto model = Train("default", {10, 10}, Photo);
  const auto follow = [&](const std::vector<int>& kinds) {
    std::vector<float> history;
    std::vector<std::pair<int, float>> answers;
    for (int i = 0; i < kinds.size(); ++i) {
      const PlaceAnswer answer = model->Follow(Photo(kinds[i], 50 + i), history);
      EXPECT_EQ(answer.best, kinds[i]);
      answers.emplace_back(answer.best, answer.score);
    }
    return answers;
  };
  const auto stays = follow({0, 0, 0, 0, 0});
  const auto leaves = follow({0, 0, 0, 1, 1});
  EXPECT_TRUE(std::equal(stays.begin(), stays.begin() + 3, leaves.begin()));
  EXPECT_GT(stays[1].second, model->Classify(Photo(0, 51)).score);
}

TEST(Places, TheDefaultUsesWhicheverCueTellsPlacesApart) {
  const std::vector<std::function<void(Sample&, int)>> cues = {
      [](Sample& sample, int place) { sample.depth = cv::Mat_<uint16_t>(120, 160, 900 + 3000 * place); },
      [](Sample& sample, int place) { sample.objects = {{place == 0 ? "Bed" : "oven"}}; },
      [](Sample& sample, int place) {
        sample.behaviours = {3, 0, 0, 9.0F * place, 0, 0}, sample.lines.resize(kLineBins, 1);
      }};
  for (const auto& cue : cues) {
    const auto draw = [&](int place, int i) {
      Sample sample = Photo(0, 20 * place + i);
      return cue(sample, place), sample;
    };
    const auto model = Train("default", {10, 10}, draw);
    for (int i = 0; i < 4; ++i) EXPECT_EQ(model->Classify(draw(i % 2, 50 + i)).best, i % 2);
  }
}

#ifdef KOALITION_NARF
TEST(Narf, LetsPhogTellPlacesApartByDepthAlone) {
  const auto draw = [](int place, int i) {
    Sample sample = Photo(0, i);
    sample.depth = cv::Mat_<uint16_t>(120, 160, 3000);
    sample.depth(cv::Rect(15 + 80 * place + i % 7, 30 + i % 5, 35, 45)) = 1500;
    return sample;
  };
  EXPECT_THAT(DetectNarf(draw(0, 0).depth).value(), testing::Not(testing::IsEmpty()));
  const auto model = Train("phog", {10, 10}, draw);
  for (int i = 0; i < 4; ++i) EXPECT_EQ(model->Classify(draw(i % 2, 50 + i)).best, i % 2);
}

TEST(Narf, FindsTheSameFeaturesInNearbyKinectFrames) {
  const auto files = ListImages(KOALITION_SHARED_DATA "/rgbd");
  if (!files.ok()) GTEST_SKIP() << files.status();
  int features = 0;
  int again = 0;
  for (size_t i = 0; i + 1 < files->size(); i += 2) {
    const auto later = DetectNarf(ReadDepth((*files)[i + 1].depth).value()).value();
    const auto earlier = DetectNarf(ReadDepth((*files)[i].depth).value()).value();
    features += earlier.size();
    for (const NarfFeature& feature : earlier)
      again +=
          std::ranges::any_of(later, [&](const NarfFeature& other) { return cv::norm(other.at - feature.at) < 0.05; });
  }
  EXPECT_GT(features, 60);
  EXPECT_GT(again, features / 2);
}
#endif

TEST(OnlineSvm, StaysWithinItsMemoryOverFiftyThousandSamples) {
  OnlineSvm svm(2, {.width = 0.1F, .max_basis = 30, .max_stored = 200});
  SeededRandom random(1);
  const auto point = [](float x) -> cv::Mat1f { return cv::Mat1f(cv::Matx12f(x, 1 - x)); };
  for (int i = 0; i < 50'000; ++i) {
    const auto x = static_cast<float>(random.Uniform());
    svm.Add(point(x), x > 0.3 && x < 0.7 ? 1 : 0);
    ASSERT_LE(svm.stored(), 200);
  }
  EXPECT_LE(svm.basis().rows, 30);
  const cv::Mat1f weights = svm.Solve();
  for (const float x : {0.1F, 0.5F, 0.9F})
    EXPECT_EQ(Dot(Row(ChiSquaredKernel(point(x), svm.basis(), 0.1F)), Row(weights, 1)) > 0, x == 0.5F);
}

TEST(ObjectGraph, GivesThePapersStandardValues) {
  const cv::Mat1f shares =
      (cv::Mat1f(6, 4) << .9, .1, 0, 0, .7, 0, 0, 0, .2, .8, 0, 0, .3, .3, .5, 0, .3, .3, 0, 0, 0, 0, 0, 1);
  const cv::Mat1f values =
      (cv::Mat1f(6, 4) << .9, .1, 0, 0, 1, 0, 0, 0, .2, .8, 0, 0, .27, .27, .46, 0, .5, .5, 0, 0, 0, 0, 0, 1);
  EXPECT_LT(cv::norm(ObjectGraph(shares).standard_values(), values, cv::NORM_INF), 0.01);
}

TEST(ObjectGraph, FilteringNeverChangesTheAnswer) {
  SeededRandom random(1);
  int saved = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    cv::Mat1f shares(6, 5);
    cv::Mat1f counts(1, 6);
    for (float& share : shares) share = random.Chance(0.3) ? 0 : random.Below(5) / 4.0;
    for (float& count : counts) count = random.Below(2);
    const PlaceAnswer plain = ObjectGraph(shares).Classify(counts, false);
    const PlaceAnswer filtered = ObjectGraph(shares).Classify(counts, true);
    ASSERT_EQ(filtered.best, plain.best) << shares << counts;
    saved += plain.lookups - filtered.lookups;
  }
  EXPECT_GT(saved, 2000);
}

TEST(RoomTable, ReadsWhatSpreadsheetsSave) {
  const Scratch scratch;
  for (const char* text :
       {"room,room_type,objects\n1,hall,coat|key ring\n2,hall,\n",
        "\xEF\xBB\xBFOur rooms;;\r\n\r\nObjects;Room Type;\r\n\"coat; key ring\";hall ;\r\n;;\r\n;Hall;\r\n",
        "place\tobjects\nhall\tcoat, key ring\nhall"}) {
    ASSERT_OK(WriteFile(scratch / "rooms.csv", text));
    const auto rooms = ReadLabelled(scratch / "rooms.csv").value();
    ASSERT_EQ(rooms.size(), 2);
    EXPECT_THAT(*rooms[0].objects, ElementsAre("coat", "key ring"));
    EXPECT_EQ(rooms[1].place, "hall");
  }
  for (const auto& [text, cause] : {std::pair("place,objects\nhall,coat,hat", "row 2 has more cells"),
                                    {"place,objects\n,coat", "row 2, place"},
                                    {"place,objects\nhall,\"coat", "quote"},
                                    {"a,b\n1,2", "needs a header"}}) {
    ASSERT_OK(WriteFile(scratch / "rooms.csv", text));
    EXPECT_ERROR(ReadLabelled(scratch / "rooms.csv"), cause);
  }
}

}  // namespace

}  // namespace koalition
