#include <gmock/gmock.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <string>

#include "common/api/model_calls.h"
#include "concept_server/teaching.h"
#include "testing/helpers.h"
#include "testing/nodes.h"

namespace koalition {

namespace {

using testing::ElementsAre;

class Publishing : public testing::Test {
 protected:
  // Each sample has one object in sight.
  static void Teach(Node& node, const std::string& place, const std::string& object, int samples = 10) {
    v1::SamplesBlob blob;
    for (int i = 0; i < samples; ++i) blob.add_samples()->add_objects(object);
    ASSERT_OK(WriteSamples(node, place, object, 0, blob));
  }

  absl::StatusOr<v1::Model> Train() {
    v1::TrainModelRequest request;
    request.set_kind(v1::PLACES);
    return publisher_->Train(request);
  }

  absl::StatusOr<v1::Model> RollBack(uint32_t version) {
    v1::RollBackModelRequest request;
    request.set_kind(v1::PLACES);
    request.set_version(version);
    return publisher_->RollBack(request);
  }

  absl::Status Forget(const std::string& name) {
    v1::DeleteLessonsRequest request;
    request.set_kind(v1::PLACES);
    request.set_name(name);
    return DeleteLessons(*hub_, *publisher_, request).status();
  }

  // What ada says, once it has synced.
  std::string Answer(const std::string& object) {
    EXPECT_OK(Sync(*ada_, *hub_));
    v1::ClassifyPlaceRequest request;
    request.mutable_sample()->add_objects(object);
    const auto response = ClassifyPlace(*ada_, request);
    return response.ok() ? response->best() : "no model";
  }

  void SetUp() override {
    Teach(*hub_, "bedroom", "bed");
    Teach(*hub_, "kitchen", "oven");
    ASSERT_OK(Train());
  }

  ManualClock clock_;
  std::unique_ptr<Node> hub_ = OpenNode({"hub", v1::COORDINATOR}, NewDisk(), clock_);
  std::optional<Publisher> publisher_{std::in_place, *hub_};
  std::unique_ptr<Node> ada_ = OpenNode({"ada"});
};

TEST_F(Publishing, APeerCarriesALessonUntilTheCoordinatorHasIt) {
  const auto ben = OpenNode({"ben"});
  const auto holds_samples = [](Node& node) {
    return *node.Read([](Transaction& transaction) {
      return std::ranges::any_of(LessonParts(transaction, v1::PLACES), &LessonPart::here);
    });
  };
  Teach(*ben, "bathroom", "tub");
  ASSERT_OK(Sync(*ben, *ada_));
  EXPECT_TRUE(holds_samples(*ada_));
  ASSERT_OK(Sync(*ada_, *hub_));
  for (int i = 0; i < 5; ++i) publisher_->Step(), clock_.Advance(3);
  EXPECT_EQ(Answer("tub"), "bathroom");
  EXPECT_EQ(Train()->version(), 2);
  ASSERT_OK(Sync(*ben, *ada_));
  EXPECT_FALSE(holds_samples(*ada_) || holds_samples(*ben));
  EXPECT_OK(ben->Verify());
  EXPECT_NE((ben->models().Refresh(), ben->models().places()), nullptr);
}

TEST_F(Publishing, AWrongLessonIsWithheldUntilItIsDeletedOrTheOperatorInsists) {
  v1::SamplesBlob blob;
  for (int i = 0; i < 4; ++i) blob.add_samples()->add_objects("Bed");
  for (const char* lesson : {"a", "b", "c"}) {
    blob.add_samples()->add_objects("Bed");
    ASSERT_OK(WriteSamples(*hub_, "cellar", lesson, 0, blob));
  }
  EXPECT_ERROR(Train(), "may have the wrong place");
  EXPECT_EQ(Answer("bed"), "bedroom");
  ASSERT_OK(RollBack(2));
  EXPECT_EQ(Answer("bed"), "cellar");
  EXPECT_EQ(RollBack(0)->restores(), 1);
  EXPECT_EQ(Train()->version(), 4);
  EXPECT_EQ(Answer("bed"), "bedroom");
  EXPECT_ERROR(RollBack(0), "no such version");
  ASSERT_OK(Forget("cellar"));
  EXPECT_THAT(Train()->names(), ElementsAre("bedroom", "kitchen"));
}

TEST_F(Publishing, ARefilledCoordinatorKeepsTheModelWhoseSamplesItLost) {
  EXPECT_EQ(Answer("bed"), "bedroom");
  publisher_.emplace(*(hub_ = OpenNode({"hub", v1::COORDINATOR})));
  EXPECT_EQ(Answer("bed"), "bedroom");
  Teach(*hub_, "kitchen", "sink");
  Teach(*hub_, "bathroom", "tub");
  EXPECT_ERROR(Train(), "the samples of 'bedroom' were lost");
  EXPECT_EQ(Answer("bed"), "bedroom");
  Teach(*hub_, "bedroom", "bed");
  EXPECT_THAT(Train()->names(), ElementsAre("bathroom", "bedroom", "kitchen"));
}

TEST_F(Publishing, TwoCoordinatorsDoNotAnswerEachOthersModelsForEver) {
  const auto spare = OpenNode({"spare", v1::COORDINATOR}, NewDisk(), clock_);
  Publisher other(*spare);
  for (int round = 0; round < 20; ++round) {
    for (Node* node : {hub_.get(), spare.get()}) ASSERT_OK(Sync(*ada_, *node));
    publisher_->Step(), other.Step(), clock_.Advance(3);
  }
  EXPECT_LE(ListModels(*hub_, {})->models(0).version(), 2);
  EXPECT_EQ(Answer("bed"), "bedroom");
}

TEST_F(Publishing, WaitsForTheRestOfALessonAndKeepsItsMethodWhenAnotherFails) {
  v1::SamplesBlob blob;
  blob.add_samples()->add_objects("tub");
  ASSERT_OK(WriteSamples(*ada_, "bathroom", "long", 0, blob, true));
  ASSERT_OK(Sync(*ada_, *hub_));
  for (int i = 0; i < 4; ++i) publisher_->Step(), clock_.Advance(3);
  EXPECT_EQ(ListModels(*hub_, {})->models_size(), 1);
  EXPECT_ERROR(publisher_->Update(v1::PLACES, "phog"), "has no picture");
  EXPECT_EQ(Train()->method(), "default");
}

TEST_F(Publishing, ForgettingAllButOnePlaceWithdrawsTheModel) {
  EXPECT_EQ(Answer("bed"), "bedroom");
  ASSERT_OK(Forget("bedroom"));
  EXPECT_EQ(Answer("bed"), "no model");
  EXPECT_ERROR(Forget("bedroom"), "no place or lesson");
}

TEST_F(Publishing, KeepsAFewVersionsAndTakesNoneFromARobot) {
  for (int i = 0; i < 6; ++i) Teach(*hub_, std::to_string(i), std::to_string(i)), Train().IgnoreError();
  EXPECT_EQ(ListModels(*hub_, {})->models_size(), 4);
  EXPECT_ERROR(ada_->Transact([](Transaction& transaction) {
    return transaction.journal.Write(v1::Record::MODEL, v1::ModelBody()).status();
  }),
               "only a coordinator");
}

}  // namespace

}  // namespace koalition
