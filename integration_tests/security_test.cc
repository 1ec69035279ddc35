#include "integration_tests/counting_proxy.h"
#include "integration_tests/program.h"
#include "testing/helpers.h"

namespace koalition {
namespace {

class Secured : public Program {
 protected:
  Secured() {
    Run({"certs", "init"});
    Run({"certs", "issue", "ada", "ben"});
    for (const std::string role : {"coordinator", "operator", "viewer"}) Run({"certs", "issue", "--role", role, role});
    hub_ = Start(Server() + As("coordinator"));
    Record("one", 1, {{1}});
    Record("empty", 1, {});
  }

  static Arguments As(const std::string& name) { return {"--certs", "certs/" + name}; }
  Arguments Hub(const std::string& name) { return At(hub_->Address()) + As(name); }

  // Runs an agent that must be turned down.
  void ExpectTurnedDown(const Arguments& arguments, const std::string& cause) {
    const auto agent = Start(arguments + Arguments{"--exit-when-synced"});
    EXPECT_EQ(agent->Wait(), 1);
    EXPECT_THAT(agent->errors(), testing::HasSubstr(cause));
  }

  std::unique_ptr<Process> hub_;
};

TEST_F(Secured, EachRoleHasItsRightsAndStrangersNone) {
  Run(Robot("ada", "one") + Hub("ada") + Arguments{"--exit-when-synced"});
  const Arguments name = {"concepts", "name", Concepts(Hub("viewer")).at(0).id(), "mug"};
  ExpectRefusal(name + Hub("viewer"), "may not edit");
  ExpectRefusal(name + Hub("ada"), "may not edit");
  Run(name + Hub("operator"));
  ExpectRefusal(Robot("ben", "one") + Hub("ada"), "the certificate is for the robot 'ada'");
  ExpectRefusal(Arguments{"status"} + At(hub_->Address()), "needs --certs");

  // A stranger who trusts our authority, so that it is the server which must refuse.
  Run({"certs", "init", "--authority", "other"});
  Run({"certs", "issue", "--authority", "other", "--role", "operator", "spy"});
  const std::string both =
      *ReadFile(scratch_ / "other/authority.pem", 9999) + *ReadFile(scratch_ / "certs/authority.pem", 9999);
  ASSERT_OK(WriteFile(scratch_ / "other/spy/authority.pem", both));
  const auto spy = Start(Arguments{"concepts", "list", "--certs", "other/spy"} + At(hub_->Address()));
  EXPECT_EQ(spy->Wait(), 1);
  EXPECT_EQ(spy->out(), "");
}

TEST_F(Secured, CertificatesWorkIn1970AndAtAnyAddress) {
  const auto ada = Start(Arguments{"agent", "--data-dir", "ada", "--source", "one", "--exit-when-synced"} + As("ada") +
                             At("localhost:" + std::to_string(Address::Parse(hub_->Address())->port)),
                         {"env", "DONT_FAKE_MONOTONIC=1", "faketime", "1970-01-02 00:00:00"});
  EXPECT_EQ(ada->Wait(), 0);
  EXPECT_THAT(Sightings(Hub("viewer")).at(0).time(), testing::StartsWith("1970"));
}

TEST_F(Secured, RevocationClosesStreamsOnEveryNodeAndKeepsWhatWasLearned) {
  const auto ben = Start(Robot("ben", "empty") + Hub("ben"));
  const auto ada = Start(Robot("ada", "one") + Hub("ada") + Arguments{"--peer", ben->Address()});
  const auto sees_ada = [&](const std::string& address) {
    return std::ranges::any_of(Status(At(address) + As("viewer")).nodes(),
                               [](const auto& node) { return node.name() == "ada" && node.connected(); });
  };
  ASSERT_TRUE(Eventually([&] { return sees_ada(ben->Address()) && Concepts(Hub("viewer")).size() == 1; }));
  ExpectRefusal(Arguments{"certs", "revoke", "ada"} + Hub("ben"), "may not edit");
  Run(Arguments{"certs", "revoke", "ada"} + Hub("operator"));
  EXPECT_TRUE(Eventually([&] { return !sees_ada(ben->Address()) && !sees_ada(hub_->Address()); }));
  ExpectRefusal(Arguments{"concepts", "list"} + At(ben->Address()) + As("ada"), "revoked");
  EXPECT_EQ(ada->Stop(), 0);
  ExpectTurnedDown(Robot("ada", "empty") + Hub("ada"), "revoked");
  EXPECT_EQ(Concepts(Hub("viewer")).size(), 1);
}

TEST_F(Secured, ANewObjectAndARepeatFitTheirBudgetsOnTheWire) {
  constexpr int kRepeats = 8;
  Record("new", 1, {{5}});
  // Each recording starts with the one before it, which adds nothing. A second pass may still fill gaps between views.
  Record("twice", 1, {{5}, {5}});
  Record("again", 1, std::vector<Pass>(2 + kRepeats, {5}));
  // A peer of the coordinator has one connection, with no reports, so all that is counted is sync and its TLS.
  const CountingProxy proxy(hub_->Address());
  const auto ben = Start(Robot("ben", "empty") + As("ben") + Arguments{"--peer", proxy.address()});
  const Arguments at_ben = At(ben->Address()) + As("viewer");
  ASSERT_TRUE(Eventually([&] { return Status(at_ben).nodes_size() > 1; }));
  const auto cost = [&](const char* source) {
    const size_t before = proxy.bytes();
    Run(Robot("ada", source) + Hub("ada") + Arguments{"--exit-when-synced"});
    EXPECT_TRUE(Eventually([&] { return Listing(at_ben) == Listing(Hub("viewer")); }));
    return proxy.bytes() - before;
  };
  const size_t object = cost("new");
  EXPECT_LE(cost("twice"), 64'000);
  const size_t repeat = cost("again") / kRepeats;
  std::cout << "bytes for a new object: " << object << "; for a repeat: " << repeat << "\n";
  EXPECT_THAT(object, testing::AllOf(testing::Gt(10'000), testing::Le(64'000)));
  EXPECT_LE(repeat, 2'000);
  EXPECT_EQ(Sightings(at_ben).size(), 2 + kRepeats);
}

}  // namespace
}  // namespace koalition
