#include "common/base/random.h"
#include "common/journal/data_folder.h"
#include "common/journal/memory_store.h"
#include "common/journal/postgres_store.h"
#include "common/journal/range_set.h"
#include "common/journal/sqlite_store.h"
#include "testing/helpers.h"
#include "testing/postgres_server.h"

namespace koalition {
namespace {

class AnyStore : public testing::TestWithParam<std::string> {
 protected:
  void In(const std::function<void()>& work) {
    EXPECT_OK(store_->Transact([&] { return work(), absl::OkStatus(); }));
  }

  Scratch scratch_;
  std::unique_ptr<PostgresServer> server_ = GetParam() == "Postgres" ? std::make_unique<PostgresServer>() : nullptr;
  std::unique_ptr<Store> store_ = server_                  ? OpenPostgresStore(server_->url(), true).value()
                                  : GetParam() == "Sqlite" ? OpenSqliteStore(scratch_ / "db").value()
                                                           : std::make_unique<MemoryStore>();
};

TEST_P(AnyStore, ScansInByteOrderWithinAPrefix) {
  In([&] {
    for (const char* key : {"a9", "b\xFF", "b1", "b2", "c0"}) store_->Put(key, "");
    std::vector<std::string> keys;
    for (const Store::Row& row : store_->Scan("b", "2")) keys.push_back(row.key);
    EXPECT_THAT(keys, testing::ElementsAre("2", "\xFF"));
    EXPECT_EQ(store_->Floor("b", "5").value().key, "2");
    EXPECT_FALSE(store_->Floor("b", "0"));
    EXPECT_EQ(store_->Get("b1"), "");
    EXPECT_FALSE(store_->Get("b"));
  });
}

TEST_P(AnyStore, UndoesAFailedTransaction) {
  In([&] { store_->Put("kept", "1"), store_->Put("changed", "1"); });
  const absl::Status status = store_->Transact([&] {
    store_->Delete("kept");
    store_->Put("changed", "2");
    store_->Put("new", "2");
    return absl::AbortedError("no");
  });
  EXPECT_ERROR(status, "no");
  In([&] { EXPECT_TRUE(store_->Has("kept") && store_->Get("changed") == "1" && !store_->Has("new")); });
}

TEST_P(AnyStore, HoldsARangeSetInAsFewRowsAsItHasRuns) {
  const std::string origin(kOriginBytes, 'o');
  SeededRandom random(1);
  std::set<int> expected;
  In([&] {
    RangeSet set(*store_, "t");
    for (int step = 0; step < 40; ++step) {
      const int first = random.Below(100);
      const int count = 1 + random.Below(5);
      set.Add(MakeId(origin, first), count);
      for (int i = 0; i < count; ++i) expected.insert(first + i);
      for (int i = 0; i < 110; ++i) ASSERT_EQ(set.Contains(MakeId(origin, i)), expected.contains(i));
      ASSERT_EQ(store_->Scan("t").size(),
                std::ranges::count_if(expected, [&](int i) { return !expected.contains(i - 1); }));
    }
  });
}

TEST_P(AnyStore, KeepsAnyBytesOfAnySize) {
  const std::string key("k\0\xFF'", 4);
  const std::string value = SeededRandom(1).Bytes(1 << 20);
  In([&] { store_->Put(key, "small"), store_->Put(key, value); });
  In([&] { EXPECT_TRUE(store_->Get(key) == value && !store_->Has("k")); });
  In([&] { store_->DeleteAll("k"); });
  EXPECT_OK(store_->Read([&] { return Require(!store_->Get(key), "it is still there"); }));
}

INSTANTIATE_TEST_SUITE_P(Each, AnyStore, testing::Values("Memory", "Sqlite", "Postgres"),
                         [](const auto& test) { return test.param; });

TEST(DataFolder, RefusesOneFromANewerReleaseUntouched) {
  const Scratch scratch;
  ASSERT_OK(WriteFile(scratch / "format", "koalition data 2\n"));
  ASSERT_OK(WriteFile(scratch / "journal.sqlite", "from the future"));
  EXPECT_ERROR(OpenDataFolder(scratch.path(), true), "newer release");
  EXPECT_EQ(*ReadFile(scratch / "journal.sqlite", 100), "from the future");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 2);
}

}  // namespace
}  // namespace koalition
