#include "common/base/log.h"
#include "common/base/text.h"
#include "common/base/worker.h"
#include "testing/helpers.h"

namespace koalition {
namespace {

TEST(Text, OrdersNumbersByValueAndIgnoresCase) {
  std::vector<std::string> names = {"frame10.jpg", "Frame3.jpg", "frame2.jpg", "frame002b.jpg"};
  std::ranges::sort(names, NaturalLess);
  EXPECT_THAT(names, testing::ElementsAre("frame2.jpg", "frame002b.jpg", "Frame3.jpg", "frame10.jpg"));
}

TEST(Text, KeepsAccentsAndDefusesControlCharacters) {
  EXPECT_EQ(Printable("taza ñ 杯"), "taza ñ 杯");
  EXPECT_EQ(Printable("a\x1b[2J\n\xE9\xC2\x9B"), "a?[2J????");
  EXPECT_OK(CheckName("<script>=1+1"));
  EXPECT_ERROR(CheckName("a\nb"), "control");
  EXPECT_ERROR(CheckName(std::string(101, 'a')), "100 bytes");
}

TEST(Files, RefusesALargeFileAndAFolderInUse) {
  const Scratch scratch;
  ASSERT_OK(WriteFile(scratch / "a", "12345"));
  EXPECT_EQ(*ReadFile(scratch / "a", 5), "12345");
  EXPECT_ERROR(ReadFile(scratch / "a", 4), "over the limit");
  const absl::StatusOr<Descriptor> lock = LockFolder(scratch.path());
  ASSERT_OK(lock);
  EXPECT_ERROR(LockFolder(scratch.path()), "in use");
}

TEST(RateLimit, AllowsABurstAndThenItsRate) {
  RateLimit limit(2, 0.5);
  EXPECT_TRUE(limit.Take(100) && limit.Take(100));
  EXPECT_FALSE(limit.Take(101));
  EXPECT_TRUE(limit.Take(102));
}

TEST(Worker, RunsAgainWhenWoken) {
  std::atomic<int> steps = 0;
  Worker worker([&] { return ++steps, 1000.0; });
  worker.Wake();
  EXPECT_TRUE(WaitUntil([&] { return steps == 2; }, 60));
}

}  // namespace
}  // namespace koalition
