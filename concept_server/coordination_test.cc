#include "common/api/concept_calls.h"
#include "common/api/concept_queries.h"
#include "common/api/lookup.h"
#include "common/knowledge/judging.h"
#include "common/vision/image_io.h"
#include "concept_server/edits.h"
#include "concept_server/judge.h"
#include "concept_server/roster.h"
#include "robot_agent/learner.h"
#include "testing/helpers.h"
#include "testing/nodes.h"
#include "testing/scenes.h"

namespace koalition {
namespace {

using testing::ElementsAre;
using testing::SizeIs;

class Team : public testing::Test {
 protected:
  // The robot sees an object, and then it and the coordinator settle.
  void See(NewSighting sighting) {
    sighting.track = ++track_;
    sighting.last_frame = static_cast<int64_t>(track_);
    rejection_ = learner_.Submit(sighting);
    Settle();
  }

  void Settle() {
    for (int round = 0; round < 3; ++round) {
      ASSERT_OK(Sync(*robot_, *hub_));
      for (Judge judge(*hub_, budget_); judge.Step().value();) {
      }
      ASSERT_OK(Sync(*robot_, *hub_));
      learner_.Step();
    }
    EXPECT_EQ(Digest(*robot_), Digest(*hub_));
  }

  // Of the sighting that the robot made n-th, from 1.
  v1::Concept ConceptOf(int n) {
    const auto list = ListConcepts(*hub_, {}).value();
    for (const v1::Concept& known : list.concepts()) {
      if (std::ranges::count(known.sightings(), n, &v1::Sighting::last_frame) > 0) return known;
    }
    return {};
  }

  template <typename Request>
  Request About(int n) {
    Request request;
    request.set_concept_id(ConceptOf(n).id());
    return request;
  }

  void Name(int n, const std::string& name) {
    auto request = About<v1::UpdateConceptRequest>(n);
    request.set_name(name);
    ASSERT_OK(UpdateConcept(*hub_, request));
  }

  absl::StatusOr<v1::ConceptRow> Find(const std::string& text) {
    return hub_->Read([&](Transaction& t) { return FindConcept(t.tables, text); });
  }

  Budget budget_;
  Disk hub_disk_ = NewDisk();
  Disk robot_disk_ = NewDisk();
  std::unique_ptr<Node> hub_ = OpenNode({"hub", v1::COORDINATOR}, hub_disk_);
  std::unique_ptr<Node> robot_ = OpenNode({"ada"}, robot_disk_);
  Learner learner_{*robot_};
  uint64_t track_ = 0;
  const char* rejection_ = nullptr;
};

TEST_F(Team, ABridgeMergesAndTheOldIdStillResolves) {
  See(DrawSighting(1, 0, 3));
  See(DrawSighting(1, 180, 3));
  const std::string second = ConceptOf(2).id();
  ASSERT_NE(ConceptOf(1).id(), second);
  See(DrawSighting(1, 40, 8));
  EXPECT_THAT(ConceptRows(*hub_), SizeIs(1));
  EXPECT_EQ(Find(second)->sightings_size(), 3);
  EXPECT_THAT(ConceptOf(2).sightings(1).verdict().comparisons(0).outcome(), testing::HasSubstr("merged since"));
}

TEST_F(Team, TwinsInOneFrameAreNeverMerged) {
  See(DrawSighting(1, 0, 3));
  NewSighting twin = DrawSighting(1, 0, 3);
  twin.beside = {1};
  See(twin);
  See(DrawSighting(1, 20, 6, 2));
  EXPECT_THAT(ConceptRows(*hub_), SizeIs(2));
  EXPECT_EQ(ConceptOf(3).sightings(1).verdict().comparisons(1).outcome(), "kept apart: seen in one frame");
}

TEST_F(Team, ASplitOutranksLaterVerdictsAndRepeatsFollowTheirViews) {
  See(DrawSighting(1, 0, 4));
  See(DrawSighting(1, 60, 6));
  See(DrawSighting(1, 120, 3));
  ASSERT_FALSE(ConceptOf(1).sightings(2).repeats().empty());
  ASSERT_OK(SplitConcept(*hub_, About<v1::SplitConceptRequest>(1)));
  See(DrawSighting(1, 20, 12, 2));
  EXPECT_NE(ConceptOf(1).id(), ConceptOf(2).id());
  EXPECT_EQ(ConceptOf(3).id(), ConceptOf(2).id());
}

TEST_F(Team, ASplitUndoesAMergeWithItsNames) {
  for (const int object : {1, 2}) See(DrawSighting(object, 0, 3));
  See(DrawSighting(1, 40, 4));
  Name(1, "mug");
  Name(2, "vase");
  const std::string before = Digest(*hub_);
  v1::MergeConceptsRequest merge;
  for (const char* name : {"mug", "vase"}) merge.add_concept_ids(name);
  EXPECT_EQ(MergeConcepts(*hub_, merge)->sightings_size(), 3);
  ASSERT_OK(SplitConcept(*hub_, About<v1::SplitConceptRequest>(1)));
  Settle();
  EXPECT_EQ(Digest(*robot_), before);
}

TEST_F(Team, ASharedNameListsItsConcepts) {
  for (const int object : {1, 2}) See(DrawSighting(object, 0, 2));
  Name(1, "chair");
  EXPECT_OK(Find("chair"));
  EXPECT_OK(Find(ConceptOf(2).id().substr(0, 8)));
  Name(2, "chair");
  for (const int n : {1, 2}) EXPECT_ERROR(Find("chair"), ConceptOf(n).id());
}

TEST_F(Team, AConfusionIsOpenUntilAnOperatorSettlesIt) {
  See(DrawSighting(5, 0, 3));
  NewSighting upside_down = DrawSighting(5, 0, 3);
  for (Cutout& cutout : upside_down.cutouts)
    cv::flip(cutout.picture, cutout.picture, -1), cv::flip(cutout.mask, cutout.mask, -1);
  See(upside_down);
  const auto open = [&] { return ListConfusions(*hub_, {}).value().confusions(); };
  ASSERT_THAT(open(), SizeIs(1));
  EXPECT_EQ(open()[0].other().kind(), v1::CONFUSED_BY_TEXTURE);
  v1::SeparateConceptsRequest request;
  for (const int n : {1, 2}) request.add_concept_ids(ConceptOf(n).id());
  ASSERT_OK(SeparateConcepts(*hub_, request));
  EXPECT_THAT(open(), SizeIs(0));
}

TEST_F(Team, AnIgnoredObjectIsNotLearnedAgainFromAnySide) {
  See(DrawSighting(1, 0, 4));
  auto request = About<v1::UpdateConceptRequest>(1);
  request.set_ignored(true);
  ASSERT_OK(UpdateConcept(*hub_, request));
  See(DrawSighting(1, 40, 4));  // Before the robot hears of it.
  See(DrawSighting(1, 180, 3));
  EXPECT_STREQ(rejection_, "ignored");
  EXPECT_THAT(RecordIds(*robot_, v1::Record::SIGHTING), SizeIs(1));
}

TEST_F(Team, ARobotThatWasAwayBringsNothingForgottenBack) {
  See(DrawSighting(1, 0, 4));
  Name(1, "secret");
  Settle();
  learner_.Submit(DrawSighting(1, 20, 2));  // A repeat, whose views the robot keeps.
  ASSERT_OK(ForgetConcept(*hub_, About<v1::ForgetConceptRequest>(1)));
  Settle();
  for (const Disk& disk : {hub_disk_, robot_disk_}) {
    for (const auto& [key, value] : *disk) {
      EXPECT_LT(value.size(), 400) << key[0];
      EXPECT_EQ(value.find("secret"), std::string::npos);
    }
  }
  EXPECT_THAT(robot_->library()->concepts, SizeIs(0));
}

TEST_F(Team, PastItsBudgetAConceptOnlyCounts) {
  budget_ = {.sightings = 2, .repeats = 2};
  for (const int from : {0, 40, 80}) See(DrawSighting(1, from, 3));
  for (int i = 0; i < 10; ++i) See(DrawSighting(1, 0, 2));
  const v1::Concept known = ConceptOf(1);
  EXPECT_LE(known.sightings_size(), 5);
  EXPECT_EQ(known.sightings_size() + known.retired_sightings(), 13);
  EXPECT_THAT(RecordIds(*robot_, v1::Record::VERDICT), SizeIs(known.sightings_size()));
}

TEST_F(Team, ARepeatOfARetiredSightingIsAskedForItsViews) {
  See(DrawSighting(1, 0, 4));
  const RecordId first = ConceptRows(*hub_)[0].sightings(0);
  ASSERT_OK(hub_->Transact([&](Transaction& transaction) { return Retire(transaction, {first}); }));
  See(DrawSighting(1, 20, 2));
  EXPECT_EQ(ConceptOf(2).sightings(0).views(), 2);
  EXPECT_THAT(RecordIds(*hub_, v1::Record::SIGHTING), SizeIs(1));
}

TEST_F(Team, ARefilledCoordinatorJudgesNothingTwice) {
  for (const int object : {1, 2}) learner_.Submit(DrawSighting(object, 0, 2));
  for (int i = 0; i < 70; ++i) learner_.Submit({.last_frame = 100 + i, .cutouts = {DrawCutout(1, 0)}});
  budget_.repeats = 100;
  Settle();
  Name(100, "mug");
  Settle();
  const std::set<RecordId> before = RecordIds(*hub_);
  hub_ = OpenNode({"hub", v1::COORDINATOR});
  Judge judge(*hub_, budget_);
  ASSERT_OK(Wire(*robot_, *hub_).Run([&](v1::SyncMessage&) { return judge.Step().ok(); }));
  EXPECT_EQ(RecordIds(*hub_), before);
  EXPECT_OK(Find("mug"));
}

TEST_F(Team, TablesFromAnotherVersionAreRemade) {
  See(DrawSighting(1, 0, 3));
  Name(1, "mug");
  const std::string before = Digest(*hub_);
  hub_.reset();
  std::erase_if(*hub_disk_, [](const auto& row) { return row.first.starts_with("Dc"); });
  EXPECT_ERROR(OpenNode({"hub", v1::COORDINATOR}, hub_disk_)->Verify(), "do not match");
  hub_disk_->erase("Ntables");
  hub_ = OpenNode({"hub", v1::COORDINATOR}, hub_disk_);
  EXPECT_EQ(Digest(*hub_), before);
  EXPECT_THAT(hub_->library()->concepts, SizeIs(1));
}

TEST_F(Team, TeachingAddsToANameAndRefusesABlankPicture) {
  const DrawnObject object(1);
  v1::TeachConceptRequest request;
  request.set_name("mug");
  request.add_images(EncodePng(DrawnCamera(1).Shoot(&object, 0)));
  ASSERT_OK(TeachConcept(*hub_, request));
  request.add_images(EncodePng(DrawnCamera(1).Shoot(&object, 180)));
  EXPECT_EQ(TeachConcept(*hub_, request)->sightings_size(), 2);
  request.add_images(EncodePng(DrawnCamera(1).Shoot(nullptr, 0)));
  EXPECT_ERROR(TeachConcept(*hub_, request), "image 3: the picture shows only a plain ground");
}

v1::LiveReport Report(const std::string& name, const std::string& run) {
  v1::LiveReport report;
  report.set_run(run);
  report.mutable_status()->set_name(name);
  report.mutable_status()->set_address("0.0.0.0:7421");
  return report;
}

TEST(Roster, TellsATwinFromARestart) {
  ManualClock clock;
  Roster roster(clock);
  const auto report = [&](const char* run) {
    clock.Advance(1);
    roster.Report(Report("ada", run), "10.0.0.1", [](const v1::LiveReply&) {});
    std::vector<bool> duplicates;
    for (const v1::NodeStatus& robot : roster.Robots()) duplicates.push_back(robot.duplicate_name());
    return duplicates;
  };
  report("first");
  EXPECT_THAT(report("restarted"), ElementsAre(false));
  report("clone");
  EXPECT_THAT(report("restarted"), ElementsAre(true, true));
}

TEST(Roster, GivesEachRobotAFewPeersAndNoPairTwice) {
  for (const int size : {2, 3, 4, 9}) {
    const ManualClock clock;
    Roster roster(clock);
    const auto report = [&](int i) {
      v1::LiveReply answer;
      roster.Report(Report(absl::StrCat("r", i), ""), absl::StrCat("10.0.0.", i),
                    [&](const v1::LiveReply& reply) { answer = reply; });
      return answer;
    };
    for (int i = 0; i < size; ++i) report(i);
    std::set<std::set<std::string>> pairs;
    for (int i = 0; i < size; ++i) {
      const v1::LiveReply reply = report(i);
      for (const std::string& peer : reply.peers())
        EXPECT_TRUE(pairs.insert({absl::StrCat("10.0.0.", i, ":7421"), peer}).second);
    }
    EXPECT_EQ(pairs.size(), std::min(size * (size - 1) / 2, 2 * size));
  }
}

TEST_F(Team, TheJournalLevelsOffAndALateRobotStillGetsTheCountsAndTheRefusals) {
  See(DrawSighting(1, 0, 2));
  const RecordId target = ConceptRows(*hub_).at(0).sightings(0);
  Judge judge(*hub_, {.repeats = 4, .records_between_compactions = 32});
  Forger forger(OriginNamed("ben", v1::ROBOT), 1);
  ASSERT_OK(Receive(*hub_, forger.first_record()));
  v1::SightingBody body = NewSightingBody(hub_->profile());
  body.add_repeats(target);
  std::vector<std::string> repeats;
  for (int i = 0; i < 1000; ++i) {
    ASSERT_OK(Receive(*hub_, repeats.emplace_back(forger.Sign(RecordOf(v1::Record::SIGHTING, body)))));
    while (judge.Step().value()) {
    }
    ASSERT_LT(RecordIds(*hub_).size(), 40);
    ASSERT_OK(i % 300 == 0 ? Sync(*robot_, *hub_) : absl::OkStatus());
  }
  // A restored copy compacts the same records again.
  const auto copy = OpenNode({"hub", v1::COORDINATOR}, std::make_shared<MemoryStore::Contents>(*hub_disk_));
  for (Node* node : {hub_.get(), copy.get()}) {
    for (Judge eager(*node, {.records_between_compactions = 1}); eager.Step().value();) {
    }
  }
  ASSERT_OK(Sync(*copy, *hub_));
  const auto late = OpenNode({"cyd"});
  for (Node* node : {robot_.get(), late.get()}) {
    ASSERT_OK(Sync(*node, *hub_));
    for (const std::string& repeat : repeats) ASSERT_OK(Receive(*node, repeat));
    EXPECT_EQ(RecordIds(*node), RecordIds(*hub_));
    const v1::Concept known = ListConcepts(*node, {})->concepts(0);
    EXPECT_EQ(known.sightings_size() + known.retired_sightings(), 1001);
    EXPECT_OK(node->Verify());
  }
}

}  // namespace
}  // namespace koalition
