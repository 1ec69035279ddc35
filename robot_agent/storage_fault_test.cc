#include "common/base/log.h"
#include "common/journal/sqlite_store.h"
#include "concept_server/edits.h"
#include "concept_server/judge.h"
#include "robot_agent/learner.h"
#include "testing/failing_disk.h"
#include "testing/helpers.h"
#include "testing/nodes.h"
#include "testing/scenes.h"

namespace koalition {
namespace {

absl::StatusOr<std::unique_ptr<Node>> OpenOnFailingDisk() {
  ASSIGN_OR_RETURN(auto store, OpenSqliteStore("/journal.sqlite", FailingDisk::kVfs));
  return Node::Open(std::move(store), {.author = {"ada"}});
}

class StorageFault : public testing::TestWithParam<FailingDisk::Fault> {};

// A robot makes its store, writes a sighting, and receives another with its verdict and then the order to forget it.
TEST_P(StorageFault, AtEachWriteInTurnLeavesTheStoreWhole) {
  SetLogLevel(LogLevel::kNone);
  const NewSighting sighting = DrawSighting(1, 0, 1);
  const Disk hub_disk = NewDisk();
  {
    const auto hub = OpenNode({"hub", v1::COORDINATOR}, hub_disk);
    const auto ben = OpenNode({"ben"});
    Learner(*ben).Submit(DrawSighting(2, 0, 1));
    ASSERT_OK(Sync(*ben, *hub));
    ASSERT_OK(Judge(*hub, Budget()).Step());
  }
  int operations = 0;
  for (bool failed = true; failed; ++operations) {
    SCOPED_TRACE(operations);
    FailingDisk disk;
    disk.FailAfter(operations, GetParam());
    const auto hub = OpenNode({"hub", v1::COORDINATOR}, std::make_shared<MemoryStore::Contents>(*hub_disk));
    const RecordId unwanted = ConceptRows(*hub)[0].sightings(0);
    bool written = false;
    bool synced = false;
    if (const auto node = OpenOnFailingDisk(); node.ok()) {
      Learner learner(**node);
      learner.Submit(sighting);
      written = learner.unwritten() == 0;
      Sync(**node, *hub).IgnoreError();
      v1::ForgetConceptRequest request;
      request.set_concept_id(ConceptId(unwanted));
      ASSERT_OK(ForgetConcept(*hub, request));
      synced = Sync(**node, *hub).ok();
    }
    failed = disk.has_failed();
    disk.Repair();
    const auto node = OpenOnFailingDisk();
    ASSERT_OK(node);
    ASSERT_OK((*node)->Verify());
    const auto own = [](const auto& known) { return known->sightings.size() == 1; };
    if (written) {
      EXPECT_TRUE(std::ranges::any_of((*node)->library()->concepts, own));
    }
    if (synced) {
      EXPECT_EQ(RecordIds(**node), RecordIds(*hub));
    }
    ASSERT_OK(Sync(**node, *hub));
    ASSERT_EQ(RecordIds(**node), RecordIds(*hub));
  }
  EXPECT_GT(operations, 100);
}

std::string FaultName(const testing::TestParamInfo<FailingDisk::Fault>& info) {
  return std::array{"Full", "IoError", "PowerCut"}[info.index];
}

INSTANTIATE_TEST_SUITE_P(Each, StorageFault,
                         testing::Values(FailingDisk::Fault::kFull, FailingDisk::Fault::kIoError,
                                         FailingDisk::Fault::kPowerCut),
                         FaultName);

TEST(FullDisk, TheAgentKeepsRecognisingSaysSoAndRecovers) {
  SetLogLevel(LogLevel::kNone);
  FailingDisk disk;
  const auto node = OpenOnFailingDisk().value();
  Learner learner(*node);
  learner.Submit(DrawSighting(1, 0, 3));
  disk.FailAfter(0, FailingDisk::Fault::kFull);
  learner.Submit(DrawSighting(2, 0, 3));
  learner.Step();
  EXPECT_EQ(learner.unwritten(), 1);
  EXPECT_THAT(node->storage_fault(), testing::HasSubstr("disk is full"));
  EXPECT_TRUE(node->classifier().Recognize(DrawCutout(1, 10), *node->library(), CueChoice::kAll).match);
  disk.Repair();
  learner.Step();
  EXPECT_EQ(node->storage_fault(), "");
  EXPECT_EQ(node->library()->concepts.size(), 2);
}

}  // namespace
}  // namespace koalition
