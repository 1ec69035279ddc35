#include "common/sync/blob_puller.h"

#include "common/base/log.h"

namespace koalition {
namespace {

constexpr double kPassSeconds = 20;    // In case a nudge was lost.
constexpr double kClaimedSeconds = 1;  // In case the link that is fetching a blob gets stuck.
constexpr size_t kMaxPartialBlobs = 256;

}  // namespace

void BlobPuller::OnPiece(const v1::SyncMessage& message, const Turn& turn) {
  const std::optional<v1::SyncMessage> request = exchange_.Close(message, v1::SyncMessage::kRead);
  if (!request) return;
  const std::string& hash = request->read().hash();
  const std::string& data = message.piece().data();
  auto& partials = turn.state.partial_blobs;
  if (!data.empty() && turn.journal.blobs().IsWanted(hash)) {
    if (partials.size() >= kMaxPartialBlobs && !partials.contains(hash)) partials.erase(partials.begin());
    std::string& content = partials[hash];
    if (content.size() != request->read().offset()) return;  // Another link took it over.
    content += data;
    if (content.size() < size_ && data.size() == kPieceBytes) return;
    const absl::Status status =
        Sha256(content) == hash ? turn.journal.ReceiveBlob(content) : absl::DataLossError("it does not match its hash");
    if (!status.ok()) {
      ++turn.state.skipped;
      Log(LogLevel::kWarning,
          absl::StrCat("skipped a blob from ", turn.status().neighbour.name(), ": ", status.message()));
    }
  }
  if (!data.empty()) partials.erase(hash);
  passed_ = hash;
}

void BlobPuller::Advance(const Turn& turn) {
  if (exchange_.open()) return exchange_.RepeatIfDue(turn);
  turn.state.blob_claims.ReleaseAll(turn.link);
  while (passing_ || look_again_ || turn.now >= next_pass_seconds_) {
    if (!std::exchange(passing_, true)) {
      look_again_ = false;
      passed_.clear();
      next_pass_seconds_ = turn.now + kPassSeconds;
    }
    const std::optional<v1::BlobName> blob = turn.journal.blobs().NextWanted(passed_);
    if (!blob) {
      passing_ = false;
    } else if (!turn.state.blob_claims.IsFree(blob->hash(), turn.link, turn.now)) {
      passed_ = blob->hash();
      next_pass_seconds_ = turn.now + kClaimedSeconds;
    } else {
      turn.state.blob_claims.Take(blob->hash(), turn.link, turn.now);
      size_ = blob->size();
      const auto partial = turn.state.partial_blobs.find(blob->hash());
      v1::SyncMessage request;
      request.mutable_read()->set_hash(blob->hash());
      request.mutable_read()->set_offset(partial == turn.state.partial_blobs.end() ? 0 : partial->second.size());
      return exchange_.Ask(request, turn);
    }
  }
}

}  // namespace koalition
