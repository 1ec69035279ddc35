#include "common/journal/data_folder.h"
#include "common/knowledge/node.h"
#include "integration_tests/program.h"
#include "testing/nodes.h"
#include "testing/postgres_server.h"

namespace koalition {

namespace {

using testing::HasSubstr;

class Cluster : public Program {
 protected:
  std::unique_ptr<Process> Serve(const std::string& listen = "127.0.0.1:0") {
    auto server = Start({"server", "--database", database_.url(), "--listen", listen});
    server->Address();
    return server;
  }
  bool Leads(const Process& server) { return Status(At(server.Address())).nodes(0).leads(); }

  PostgresServer database_;
};

TEST_F(Cluster, ATeamMovesToPostgresAndBackWhole) {
  Record("ada", 1, {{1}, {2}});
  Photograph("one.jpg", 1);
  Run({"learn", "--data-dir", "hub", "ada"});
  Run({"concepts", "name", Recognize(In("hub"), "one.jpg"), "mug", "--data-dir", "hub"});
  Run({"backup", "--data-dir", "hub", "first"});
  EXPECT_THAT(Run({"restore", "--database", database_.url(), "first"}), HasSubstr("is whole"));
  ExpectRefusal({"restore", "--database", database_.url(), "first"}, "holds a team already");
  const auto server = Serve();
  EXPECT_EQ(Listing(At(server->Address())), Listing(In("hub")));
  EXPECT_EQ(Recognize(At(server->Address()), "one.jpg"), "mug");
  Run({"backup", "--database", database_.url(), "second"});
  EXPECT_EQ(Listing(In("second")), Listing(In("hub")));
}

TEST_F(Cluster, AnyServerAnswersAndReachesAnyRobot) {
  Photograph("one.jpg", 1);
  const auto first = Serve();
  const auto second = Serve();
  const auto ada =
      Start({"agent", "--name", "ada", "--data-dir", "ada", "--base", "sim:1", "--server", first->Address()});
  const Arguments other = At(second->Address());
  ASSERT_TRUE(Eventually([&] { return Run(Arguments{"robots", "list"} + other).find("ada") != std::string::npos; }));
  EXPECT_EQ(Run(Arguments{"robots", "stop", "ada"} + other), "ada: stopped\n");
  EXPECT_EQ(Run(Arguments{"robots", "resume", "ada"} + other), "ada: resumed\n");
  Run(Arguments{"concepts", "teach", "--name", "mug", "one.jpg"} + other);
  EXPECT_TRUE(Eventually([&] { return Recognize(At(first->Address()), "one.jpg") == "mug"; }));
  Run(Arguments{"concepts", "forget", "mug"} + other);
  EXPECT_TRUE(Eventually([&] { return Recognize(At(first->Address()), "one.jpg").empty(); }));
  // A stop that cannot be passed on is kept until it can.
  database_.Crash();
  ExpectRefusal(Arguments{"robots", "stop"} + other, "not confirmed by ada");
  EXPECT_THAT(Run(Arguments{"status"} + other), HasSubstr("cannot store anything new: the database"));
  database_.Start();
  EXPECT_TRUE(Eventually([&] {
    return Run(Arguments{"robots", "list"} + other).find("stopped") != std::string::npos;
  }));
  database_.Crash();
  EXPECT_THAT(Run(Arguments{"robots", "stop", "ada"} + At(first->Address())),
              HasSubstr("ada: stopped; the coordinator will store"));
}

TEST_F(Cluster, NothingIsLostOrJudgedTwiceThroughAKillAPauseAndADatabaseCrash) {
  constexpr int kRounds = 3;
  constexpr int kPasses = 10;
  std::unique_ptr<Process> servers[] = {Serve(), Serve()};
  const std::string addresses[] = {servers[0]->Address(), servers[1]->Address()};
  const Arguments both = At(addresses[0] + "," + addresses[1]);
  for (int round = 0; round < kRounds; ++round) {
    ASSERT_TRUE(Eventually([&] { return Leads(*servers[0]) != Leads(*servers[1]); }));
    const int leader = Leads(*servers[0]) ? 0 : 1;
    const Arguments follower = At(addresses[1 - leader]);
    std::vector<std::unique_ptr<Process>> robots;
    for (const std::string name : {"ada", "ben"}) {
      std::vector<Pass> passes;
      for (uint64_t i = 0; i < kPasses; ++i) passes.push_back({100 * round + i + 1, name == "ada" ? 0.0 : 60.0});
      Record(absl::StrCat(name, round), name[0], passes);
    }
    for (const std::string name : {"ada", "ben"})
      robots.push_back(Start(Robot(name, absl::StrCat(name, round)) + both + Arguments{"--exit-when-synced"}));
    ASSERT_TRUE(Eventually([&] { return Sightings(follower).size() > 2 * kPasses * round; }));
    if (round == 0) servers[leader]->Stop(SIGKILL);
    if (round == 1) servers[leader]->Signal(SIGSTOP);
    if (round == 2) database_.Crash(), database_.Start();
    for (const auto& robot : robots) EXPECT_EQ(robot->Wait(), 0);
    if (round < 2) {
      EXPECT_TRUE(Eventually([&] { return Leads(*servers[1 - leader]); }));
    }
    if (round == 0) servers[leader] = Serve(addresses[leader]);
    if (round == 1) servers[leader]->Signal(SIGCONT);
  }
  ASSERT_TRUE(Eventually([&] {
    return Listing(At(addresses[0])) == Listing(In("ada.data")) || Listing(At(addresses[1])) == Listing(In("ben.data"));
  }));
  EXPECT_EQ(Listing(At(addresses[0])), Listing(At(addresses[1])));
  Run({"backup", "--database", database_.url(), "copy"});
  DataFolder copy = OpenDataFolder(scratch_ / "copy", false).value();
  const auto node = Node::Open(std::move(copy.store), {.author = {"", v1::COORDINATOR}}).value();
  EXPECT_EQ(RecordIds(*node, v1::Record::SIGHTING).size(), 2 * kPasses * kRounds);
  EXPECT_EQ(RecordIds(*node, v1::Record::VERDICT).size(), 2 * kPasses * kRounds);
}

}  // namespace

}  // namespace koalition
