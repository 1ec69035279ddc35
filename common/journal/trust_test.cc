#include "testing/helpers.h"
#include "testing/nodes.h"

namespace koalition {
namespace {

class Certified : public testing::Test {
 protected:
  Certified() {
    EXPECT_OK(CreateAuthority(scratch_ / "team"));
    EXPECT_OK(CreateAuthority(scratch_ / "other"));
    hub_ = OpenNode(Issue("hub", v1::COORDINATOR));
  }

  Author Issue(const std::string& name, v1::Role role, const std::string& authority = "team") {
    EXPECT_OK(IssueCertificate(scratch_ / authority, name, role, {}));
    return {name, role, Credentials::Load(scratch_ / authority / name).value()};
  }

  Scratch scratch_;
  std::unique_ptr<Node> hub_;
};

TEST_F(Certified, KeysArePrivateAndNeverOverwritten) {
  using std::filesystem::perms;
  for (const char* key : {"team/authority.key", "team/hub/node.key"}) {
    EXPECT_EQ(std::filesystem::status(scratch_ / key).permissions(), perms::owner_read | perms::owner_write);
  }
  EXPECT_FALSE(std::filesystem::exists(scratch_ / "team/hub/authority.key"));
  EXPECT_ERROR(CreateAuthority(scratch_ / "team"), "exists");
  EXPECT_ERROR(IssueCertificate(scratch_ / "team", "hub", v1::ROBOT, {}), "exists");
  EXPECT_ERROR(IssueCertificate(scratch_ / "team", "../up", v1::ROBOT, {}), "name");
  EXPECT_ERROR(IssueCertificate(scratch_ / "team", "ada", v1::ROBOT, {kCoordinatorHost}), "cannot be a host");
}

TEST_F(Certified, ARobotCannotClaimAnotherNameOrRole) {
  const Author ada = Issue("ada", v1::ROBOT);
  const Author stranger = Issue("ada", v1::ROBOT, "other");
  EXPECT_ERROR(Receive(*hub_, Forger(OriginNamed("ben", v1::ROBOT), 1, ada.credentials.get()).first_record()),
               "does not vouch");
  EXPECT_ERROR(Receive(*hub_, Forger(OriginNamed("ada", v1::COORDINATOR), 2, ada.credentials.get()).first_record()),
               "does not vouch");
  EXPECT_ERROR(Receive(*hub_, Forger(OriginNamed("ada", v1::ROBOT), 3, stranger.credentials.get()).first_record()),
               "authority");
  EXPECT_ERROR(Receive(*hub_, Forger(OriginNamed("ada", v1::ROBOT), 4).first_record()), "authority");
  v1::OriginBody borrowed = OriginNamed("hub", v1::COORDINATOR);
  borrowed.set_certificate(hub_->author().credentials->certificate_der);
  EXPECT_ERROR(Receive(*hub_, Forger(borrowed, 5).first_record()), "does not vouch");
  EXPECT_THAT(RecordIds(*hub_), testing::IsEmpty());
}

TEST_F(Certified, ARobotCannotDecideOrAlterWhatItRelays) {
  Forger ada(OriginNamed("ada", v1::ROBOT), 1, Issue("ada", v1::ROBOT).credentials.get());
  ASSERT_OK(Receive(*hub_, ada.first_record()));
  for (const auto kind : {v1::Record::VERDICT, v1::Record::EDIT, v1::Record::RETIREMENT, v1::Record::REVOCATION}) {
    EXPECT_ERROR(Receive(*hub_, ada.Sign(RecordOf(kind, v1::Cursor()))), "only a coordinator");
  }
  std::string altered = ada.Sign(RecordOf(static_cast<v1::Record::Kind>(99), v1::Cursor(), "key"));
  altered[altered.find("key")] = 'K';
  EXPECT_ERROR(Receive(*hub_, altered), "signature");
}

TEST_F(Certified, ARobotCannotAdoptAForgedCoordinator) {
  const Forger fake(OriginNamed("ada", v1::COORDINATOR), 1);
  v1::OriginBody adopter = OriginNamed("ada", v1::ROBOT);
  adopter.add_adopts(ParseEntry(fake.first_record())->record.origin());
  ASSERT_OK(Receive(*hub_, Forger(adopter, 2, Issue("ada", v1::ROBOT).credentials.get()).first_record()));
  EXPECT_ERROR(Receive(*hub_, fake.first_record()), "authority");
}

TEST_F(Certified, WhatWasLearnedBeforeCertificatesIsAdopted) {
  const Disk disk = NewDisk();
  const RecordId early = WriteFuture(*OpenNode({"ada"}, disk));
  ASSERT_OK(Sync(*OpenNode(Issue("ada", v1::ROBOT), disk), *hub_));
  EXPECT_THAT(RecordIds(*hub_), testing::Contains(early));
}

TEST_F(Certified, RevocationKeepsThePastAndRemovesWhatFollowsEverywhere) {
  const Author author = Issue("ada", v1::ROBOT);
  const auto ada = OpenNode(author);
  const auto ben = OpenNode(Issue("ben", v1::ROBOT));
  const RecordId before = WriteFuture(*ada);
  ASSERT_OK(Sync(*ada, *hub_));
  ASSERT_OK(hub_->Transact([&](Transaction& t) { return t.journal.Revoke(author.credentials->identity.serial); }));
  const RecordId after = WriteFuture(*ada);
  ASSERT_OK(Sync(*ada, *ben));
  ASSERT_OK(Sync(*ben, *hub_));
  const auto restarted = OpenNode(author);
  const RecordId later = WriteFuture(*restarted);
  ASSERT_OK(Sync(*restarted, *ben));
  for (Node* node : {hub_.get(), ben.get()}) {
    EXPECT_THAT(RecordIds(*node), testing::Contains(before));
    EXPECT_FALSE(RecordIds(*node).contains(after) || RecordIds(*node).contains(later));
  }
}

TEST_F(Certified, RevocationCoversWhatTheRobotAdopted) {
  const Author author = Issue("ada", v1::ROBOT);
  Forger unvouched(OriginNamed("ada", v1::ROBOT), 1);
  v1::OriginBody adopter = OriginNamed("ada", v1::ROBOT);
  adopter.add_adopts(ParseEntry(unvouched.first_record())->record.origin());
  ASSERT_OK(Receive(*hub_, Forger(adopter, 2, author.credentials.get()).first_record()));
  ASSERT_OK(Receive(*hub_, unvouched.first_record()));
  ASSERT_OK(hub_->Transact([&](Transaction& t) { return t.journal.Revoke(author.credentials->identity.serial); }));
  const std::set<RecordId> before = RecordIds(*hub_);
  ASSERT_OK(Receive(*hub_, unvouched.Sign(RecordOf(static_cast<v1::Record::Kind>(99), v1::Cursor()))));
  EXPECT_EQ(RecordIds(*hub_), before);
}

TEST(Terms, ACoordinatorOutranksAllThatItHasSeen) {
  const auto rank = [](Node& node, const RecordId& id) {
    return node.Read([&](Transaction& t) { return t.journal.Get(id)->Rank(); }).value();
  };
  const auto old = OpenNode({"hub", v1::COORDINATOR});
  const auto fresh = OpenNode({"hub", v1::COORDINATOR});
  RecordId last;
  for (int i = 0; i < 5; ++i) last = WriteFuture(*old);
  WriteFuture(*fresh);
  ASSERT_OK(Sync(*old, *fresh));
  EXPECT_GT(rank(*fresh, WriteFuture(*fresh)), rank(*fresh, last));
}

}  // namespace
}  // namespace koalition
