#include "common/api/tokens.h"
#include "common/journal/postgres_store.h"
#include "concept_server/judge.h"
#include "robot_agent/learner.h"
#include "testing/nodes.h"
#include "testing/postgres_server.h"
#include "testing/scenes.h"

namespace koalition {

namespace {

class TwoServers : public testing::Test {
 protected:
  std::unique_ptr<Node> Open() {
    return Node::Open(OpenPostgresStore(database_.url(), true).value(),
                      {.author = {"hub", v1::COORDINATOR}, .clock = &clock_})
        .value();
  }
  size_t Verdicts() { return RecordIds(*leader_, v1::Record::VERDICT).size(); }

  PostgresServer database_;
  ManualClock clock_;
  std::unique_ptr<Node> robot_ = OpenNode({"ada"});
  NewSighting sighting_ = DrawSighting(1, 0, 2);
  std::unique_ptr<Node> leader_ = Open();
  std::unique_ptr<Node> follower_ = Open();
};

TEST_F(TwoServers, OnlyTheLeaderJudgesAndBothThenKnow) {
  Learner(*robot_).Submit(sighting_);
  ASSERT_OK(Sync(*robot_, *follower_));
  ASSERT_TRUE(leader_->Leads().value());
  EXPECT_FALSE(Judge(*follower_, {}).Step().value());
  EXPECT_EQ(Verdicts(), 0);
  EXPECT_TRUE(Judge(*leader_, {}).Step().value());
  EXPECT_FALSE(follower_->Leads().value());
  EXPECT_EQ(follower_->library()->concepts.size(), 1);
}

TEST_F(TwoServers, TheLeaderWaitsWhileAnotherTakesInABacklog) {
  Learner(*robot_).Submit(sighting_);
  ASSERT_OK(Sync(*robot_, *follower_));
  for (int i = 0; i < 100; ++i) WriteFuture(*robot_);
  ASSERT_OK(Sync(*robot_, *follower_));
  Judge judge(*leader_, {});
  ASSERT_OK(judge.Step());
  EXPECT_EQ(Verdicts(), 0);
  clock_.Advance(3);
  ASSERT_OK(judge.Step());
  EXPECT_EQ(Verdicts(), 1);
}

TEST_F(TwoServers, ATokenHoldsOnBothAndWithTheDatabaseDown) {
  v1::IssueTokenRequest request;
  request.set_name("phone");
  request.set_role(v1::OPERATOR);
  const std::string secret = IssueToken(*leader_, request)->secret();
  ASSERT_OK(follower_->Leads());
  database_.Crash();
  EXPECT_FALSE(follower_->Leads().ok());
  EXPECT_EQ(RoleOfToken(*follower_, secret), v1::OPERATOR);
}

}  // namespace

}  // namespace koalition
