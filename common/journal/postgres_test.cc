#include <future>

#include "common/base/random.h"
#include "common/journal/postgres_bus.h"
#include "common/journal/postgres_store.h"
#include "testing/postgres_server.h"

namespace koalition {

namespace {

class Shared : public testing::Test {
 protected:
  static absl::Status Increment(Store& store) {
    return store.Transact([&] { return store.Put("n", EncodeNumber(GetNumber(store, "n") + 1)), absl::OkStatus(); });
  }
  static uint64_t Count(Store& store) {
    uint64_t count = 0;
    EXPECT_OK(store.Read([&] { return count = GetNumber(store, "n"), absl::OkStatus(); }));
    return count;
  }
  static bool Leads(Store& store) {
    return store.Read([&] { return Require(store.Leads(), "it follows"); }).ok();
  }

  PostgresServer server_;
  std::unique_ptr<Store> a_ = OpenPostgresStore(server_.url(), true).value();
  std::unique_ptr<Store> b_ = OpenPostgresStore(server_.url(), false).value();
};

TEST_F(Shared, WritersTakeTurnsAndSeeEachOther) {
  const auto count = [](Store* store) {
    for (int i = 0; i < 100; ++i) ASSERT_OK(Increment(*store));
  };
  auto other = std::async(std::launch::async, count, b_.get());
  count(a_.get());
  other.get();
  EXPECT_EQ(Count(*a_), 200);
  EXPECT_EQ(Count(*b_), 200);
}

TEST_F(Shared, ALeaderPausedInATransactionLosesTheLeadAndItsWrites) {
  ASSERT_TRUE(Leads(*a_));
  EXPECT_FALSE(Leads(*b_));
  const absl::Status late = a_->Transact([&] {
    EXPECT_TRUE(a_->Leads());
    a_->Put("n", EncodeNumber(50));
    EXPECT_TRUE(WaitUntil([&] { return Leads(*b_); }, 120, 0.1));
    EXPECT_OK(Increment(*b_));
    return absl::OkStatus();
  });
  EXPECT_TRUE(absl::IsUnavailable(late));
  EXPECT_FALSE(Leads(*a_));
  EXPECT_EQ(Count(*a_), 1);
}

TEST_F(Shared, GoesOnAfterACrashButNotAfterLostCommits) {
  ASSERT_OK(Increment(*a_));
  server_.Crash();
  EXPECT_TRUE(absl::IsUnavailable(Increment(*a_)));
  ASSERT_EQ(server_.Shell("cp -a data old"), 0);
  server_.Start();
  ASSERT_OK(Increment(*a_));
  EXPECT_EQ(Count(*b_), 2);
  server_.Crash();
  ASSERT_EQ(server_.Shell("mv data new && mv old data"), 0);
  server_.Start();
  EXPECT_ERROR(Increment(*a_), "lost commits");
}

TEST_F(Shared, TheBusCarriesLongMessagesInOrderToTheOthers) {
  std::mutex mutex;
  std::vector<std::string> heard;
  std::atomic<bool> connected = false;
  const auto hear = [&](const std::string& message) {
    const std::lock_guard lock(mutex);
    message == "hello" ? void(connected = true) : heard.push_back(message);
  };
  PostgresBus first(server_.url(), hear);
  const PostgresBus second(server_.url(), hear);
  ASSERT_TRUE(WaitUntil([&] { return first.Send("hello"), connected.load(); }, 120));
  const std::vector<std::string> sent = {"a", "a", std::string(40'000, '\''), SeededRandom(1).Bytes(9000)};
  for (const std::string& message : sent) first.Send(message);
  EXPECT_TRUE(WaitUntil(
      [&] {
        const std::lock_guard lock(mutex);
        return heard == sent;
      },
      120));
}

TEST(PostgresUrl, AnErrorDoesNotQuoteThePassword) {
  for (const char* url : {"postgresql://me:secret@[/x", "postgresql://me:a@secret@localhost/x",
                          "postgresql://localhost:secret/a@localhost/x"}) {
    EXPECT_THAT(OpenPostgresStore(url, true).status().ToString(),
                testing::AllOf(testing::HasSubstr("not a URL"), testing::Not(testing::HasSubstr("secret"))));
  }
}

}  // namespace

}  // namespace koalition
