#include <rapidcheck.h>

#include "common/knowledge/view_codec.h"
#include "common/vision/image_io.h"
#include "testing/helpers.h"
#include "testing/nodes.h"
#include "testing/scenes.h"

namespace koalition {
namespace {

v1::Record SightingRecord(const v1::SightingBody& body, const std::string& blob = "x") {
  v1::Record record = RecordOf(v1::Record::SIGHTING, body);
  record.add_blobs()->set_hash(Sha256(blob));
  record.mutable_blobs(0)->set_size(blob.size());
  return record;
}

TEST(Validation, RefusesOtherFeaturesAndScoresThatAreNoNumbers) {
  const auto node = OpenNode({"ada"});
  Forger hub(OriginNamed("hub", v1::COORDINATOR), 1);
  ASSERT_OK(Receive(*node, hub.first_record()));
  v1::SightingBody sighting = NewSightingBody(DefaultProfile());
  v1::Record huge = SightingRecord(sighting);
  huge.mutable_blobs(0)->set_size(kMaxBlobBytes + 1);
  EXPECT_ERROR(Receive(*node, hub.Sign(huge)), "over");
  EXPECT_ERROR(Receive(*node, hub.Sign(RecordOf(v1::Record::SIGHTING, sighting))), "views or repeats");
  sighting.set_feature_version(kFeatureVersion + 1);
  EXPECT_ERROR(Receive(*node, hub.Sign(SightingRecord(sighting))), "other settings");
  v1::VerdictBody verdict;
  const RecordId any(kRecordIdBytes, 'x');
  verdict.add_comparisons()->set_sighting(any);
  verdict.mutable_comparisons(0)->set_score(NAN);
  EXPECT_ERROR(Receive(*node, hub.Sign(RecordOf(v1::Record::VERDICT, verdict, any))), "score");
  EXPECT_EQ(RecordIds(*node).size(), 1);
}

TEST(Views, FitTheirBudgetAndAreCheckedOnArrival) {
  const std::string blob = EncodeViews(DrawSighting(5, 0, 12).cutouts, DefaultProfile());
  EXPECT_LE(blob.size(), DefaultProfile().max_view_bytes);
  const Views views = UnpackFeatures(PackFeatures(DecodeViews(blob).value()));
  ASSERT_EQ(views.size(), 12);
  EXPECT_GT(views[0].keypoints.size(), 10);
  auto parsed = Parsed<v1::ViewsBlob>(blob);
  parsed.mutable_views(3)->set_picture(EncodeJpeg(DrawRoom(1, {2000, 2000}), 10));
  EXPECT_ERROR(DecodeViews(parsed.SerializeAsString()), "over the limit");
}

// Sightings, repeats, verdicts, edits and retirements about six sightings, after their origin's record.
std::vector<std::string> AnyHistory(Forger& hub) {
  const auto below = [](int count) { return *rc::gen::resize(100, rc::gen::inRange(0, count)); };
  const std::string origin = ParseEntry(hub.first_record())->record.origin();
  const auto any = [&] { return MakeId(origin, 1 + below(6)); };
  std::vector<std::string> records;
  for (int i = 1; i <= 6; ++i) {
    v1::SightingBody body = NewSightingBody(DefaultProfile());
    if (i > 1 && below(4) == 0) body.add_beside(MakeId(origin, 1 + below(i - 1)));
    if (i > 1 && below(4) == 0) body.add_repeats(MakeId(origin, 1 + below(i - 1)));
    records.push_back(hub.Sign(body.repeats().empty() ? SightingRecord(body) : RecordOf(v1::Record::SIGHTING, body)));
  }
  for (int i = 0; i < 9; ++i) {
    v1::VerdictBody verdict;
    verdict.add_comparisons()->set_sighting(any());
    verdict.mutable_comparisons(0)->set_kind(below(3) == 0 ? v1::COMPLEMENTARY : v1::COINCIDENT);
    records.push_back(hub.Sign(RecordOf(v1::Record::VERDICT, verdict, any())));
  }
  for (int edits = below(4); edits > 0; --edits) {
    v1::EditBody edit;
    edit.add_groups()->add_sightings(any());
    (below(2) == 0 ? edit.add_groups() : edit.mutable_groups(0))->add_sightings(any());
    if (below(2) == 0) edit.set_name(absl::StrCat("name", edits));
    records.push_back(hub.Sign(RecordOf(v1::Record::EDIT, edit)));
  }
  v1::RetirementBody retirement;
  AddRanges({MakeId(origin, 1 + below(records.size()))}, retirement);
  records.push_back(hub.Sign(RecordOf(v1::Record::RETIREMENT, retirement)));
  return records;
}

TEST(Knowledge, ConceptsDependOnTheRecordsAloneAndNeverShareASighting) {
  EXPECT_TRUE(rc::check([] {
    Forger hub(OriginNamed("hub", v1::COORDINATOR), 1);
    std::vector<std::string> records = AnyHistory(hub);
    const auto learn = [&] {
      auto node = OpenNode({"ada"});
      RC_ASSERT(Receive(*node, hub.first_record()).ok());
      for (const std::string& record : records) RC_ASSERT(Receive(*node, record).ok());
      return node;
    };
    const auto in_order = learn();
    const std::vector<std::string> again = records;
    records.insert(records.end(), again.begin(), again.end());
    std::ranges::shuffle(records, std::mt19937(*rc::gen::arbitrary<uint32_t>()));
    const auto shuffled_and_repeated = learn();
    RC_ASSERT(Digest(*in_order) == Digest(*shuffled_and_repeated));
    std::set<RecordId> members;
    for (const v1::ConceptRow& row : ConceptRows(*shuffled_and_repeated)) {
      for (const RecordId& id : row.sightings()) RC_ASSERT(members.insert(id).second);
      for (const RecordId& id : row.repeats()) RC_ASSERT(members.insert(id).second);
    }
  }));
}

TEST(Node, RemembersItsProfileAndRole) {
  const Disk disk = NewDisk();
  const auto open = [&](NodeOptions options) {
    return Node::Open(std::make_unique<MemoryStore>(disk), std::move(options));
  };
  ASSERT_OK(open({.author = {"ada"}, .profile = *FindProfile("paper")}));
  EXPECT_EQ(open({.author = {"ada"}}).value()->profile().name, "paper");
  EXPECT_ERROR(open({.author = {"ada"}, .profile = &DefaultProfile()}), "made with the profile 'paper'");
  EXPECT_ERROR(open({.author = {"hub", v1::COORDINATOR}}), "is a robot's");
}

}  // namespace
}  // namespace koalition
