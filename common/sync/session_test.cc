#include "testing/helpers.h"
#include "testing/nodes.h"

namespace koalition {
namespace {

std::optional<std::string> Blob(Node& node, const std::string& content) {
  return node.Read([&](Transaction& t) { return t.journal.blobs().Get(Sha256(content)); }).value();
}

class Syncing : public testing::Test {
 protected:
  ManualClock clock_;
  Disk disk_ = NewDisk();
  std::unique_ptr<Node> ada_ = OpenNode({"ada"}, disk_, clock_);
  std::unique_ptr<Node> ben_ = OpenNode({"ben"}, NewDisk(), clock_);
  std::unique_ptr<Node> cyd_ = OpenNode({"cyd"}, NewDisk(), clock_);
  std::string content_ = SeededRandom(1).Bytes(5 * kPieceBytes + 7);
};

TEST_F(Syncing, CarriesUnknownKindsAndTheirBlobsBetweenNodesThatNeverMeet) {
  for (int i = 0; i < 150; ++i) WriteFuture(*ada_);
  WriteFuture(*ada_, {content_});
  ASSERT_OK(Sync(*ada_, *ben_));
  ASSERT_OK(Sync(*ben_, *cyd_));
  EXPECT_EQ(RecordIds(*cyd_), RecordIds(*ada_));
  EXPECT_EQ(Blob(*cyd_, content_), content_);
}

TEST_F(Syncing, ResumesWhereItStopped) {
  WriteFuture(*ada_, {content_});
  int pieces = 0;
  ASSERT_OK(Wire(*ada_, *ben_).Run([&](v1::SyncMessage& message) { return !message.has_piece() || ++pieces <= 3; }));
  size_t bytes = 0;
  ASSERT_OK(Wire(*ada_, *ben_).Run([&](v1::SyncMessage& message) {
    EXPECT_FALSE(message.has_records());
    return bytes += message.piece().data().size(), true;
  }));
  EXPECT_EQ(bytes, content_.size() - 3 * kPieceBytes);
  EXPECT_EQ(Blob(*ben_, content_), content_);
}

TEST_F(Syncing, SkipsAndCountsABadRecordAndABadBlob) {
  const RecordId spoiled = WriteFuture(*ada_);
  const RecordId good = WriteFuture(*ada_, {content_});
  ASSERT_OK(Wire(*ada_, *ben_).Run([](v1::SyncMessage& message) {
    if (message.has_records()) message.mutable_records()->mutable_records(1)->back() ^= 1;
    if (message.has_piece()) (*message.mutable_piece()->mutable_data())[0] ^= 1;
    return true;
  }));
  EXPECT_TRUE(RecordIds(*ben_).contains(good) && !RecordIds(*ben_).contains(spoiled));
  EXPECT_EQ(Blob(*ben_, content_), std::nullopt);
  EXPECT_EQ(Skipped(*ben_), 2);
  ASSERT_OK(Sync(*ada_, *ben_));
  EXPECT_EQ(Blob(*ben_, content_), content_);
}

TEST_F(Syncing, ThrowsAwayAPartialBlobThatIsTooLong) {
  WriteFuture(*ada_, {content_});
  ASSERT_OK(ben_->Transact(
      [&](Transaction& t) { return t.sync.partial_blobs[Sha256(content_)] = content_ + "junk", absl::OkStatus(); }));
  for (int attempt = 0; attempt < 2; ++attempt) ASSERT_OK(Sync(*ada_, *ben_));
  EXPECT_EQ(Blob(*ben_, content_), content_);
}

TEST_F(Syncing, ARelaySaysWhenItGetsABlobThatItWasAskedForBeforeItsRecord) {
  WriteFuture(*ada_, {content_});
  ASSERT_OK(Wire(*ada_, *cyd_).Run([](v1::SyncMessage& message) { return !message.has_piece(); }));
  Wire relay(*ben_, *cyd_);
  bool asked = false;
  ASSERT_OK(relay.Run([&](v1::SyncMessage& message) { return asked |= message.has_read(), true; }));
  ASSERT_TRUE(asked);
  ASSERT_OK(Sync(*ada_, *ben_));
  ASSERT_OK(relay.Run());
  EXPECT_EQ(Blob(*cyd_, content_), content_);
}

TEST_F(Syncing, ARestoredDiskLosesNothingEitherWay) {
  WriteFuture(*ada_);
  const Disk backup = std::make_shared<MemoryStore::Contents>(*disk_);
  for (int i = 0; i < 3; ++i) WriteFuture(*ada_);
  ASSERT_OK(Sync(*ada_, *ben_));
  ada_ = OpenNode({"ada"}, backup);
  for (int i = 0; i < 5; ++i) WriteFuture(*ada_);
  ASSERT_OK(Sync(*ada_, *ben_));
  EXPECT_EQ(RecordIds(*ada_).size(), 2 + 9);
  EXPECT_EQ(RecordIds(*ben_), RecordIds(*ada_));
}

TEST_F(Syncing, FetchesFromOneNeighbourButDoesNotWaitLongForAStuckOne) {
  const RecordId id = WriteFuture(*ada_);
  ASSERT_OK(Sync(*ada_, *ben_));
  Wire stuck(*ada_, *cyd_);
  ASSERT_OK(stuck.Run([](v1::SyncMessage& message) { return !message.has_records(); }));
  Wire other(*ben_, *cyd_);
  ASSERT_OK(other.Run());
  EXPECT_FALSE(RecordIds(*cyd_).contains(id));
  clock_.Advance(2);
  ASSERT_OK(other.Run());
  EXPECT_TRUE(RecordIds(*cyd_).contains(id));
}

TEST_F(Syncing, WritesNothingWhileIdle) {
  WriteFuture(*ben_);
  Wire wire(*ada_, *ben_);
  ASSERT_OK(wire.Run());
  const MemoryStore::Contents before = *disk_;
  for (int i = 0; i < 10; ++i) {
    clock_.Advance(30);
    ASSERT_OK(wire.Run());
  }
  EXPECT_TRUE(*disk_ == before);
}

TEST_F(Syncing, RefusesAnotherProfileOrProtocol) {
  const auto paper =
      Node::Open(std::make_unique<MemoryStore>(), {.author = {"old"}, .profile = *FindProfile("paper")}).value();
  EXPECT_ERROR(Sync(*ada_, *paper), "a team must share one");
  const auto from_the_future = [](v1::SyncMessage& message) {
    return message.mutable_hello()->set_min_protocol(2), true;
  };
  EXPECT_ERROR(Wire(*ada_, *ben_).Run(from_the_future), "no protocol");
}

}  // namespace
}  // namespace koalition
