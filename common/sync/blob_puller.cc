#include "common/sync/blob_puller.h"

#include "common/base/log.h"

namespace koalition {
namespace {

constexpr double kPassSeconds = 20;      // In case a nudge was lost.
constexpr double kClaimedSeconds = 1;    // In case the link that is fetching a blob gets stuck.
constexpr double kPatienceSeconds = 10;  // In case it only pretends to make progress.
constexpr size_t kMaxPartialBytes = 32 << 20;

void MakeRoom(std::map<std::string, std::string>& partials, const Blobs& blobs) {
  size_t bytes = 0;
  std::erase_if(partials, [&](const auto& entry) {
    return !blobs.IsWanted(entry.first) || (bytes += entry.second.size()) > kMaxPartialBytes;
  });
}

}  // namespace

void BlobPuller::OnPiece(const v1::SyncMessage& message, const Turn& turn) {
  const std::optional<v1::SyncMessage> request = exchange_.Close(message, v1::SyncMessage::kRead);
  if (!request) return;
  const std::string& hash = request->read().hash();
  const v1::SyncMessage::Piece& piece = message.piece();
  auto& partials = turn.state.partial_blobs;
  if (piece.size() > 0 && turn.journal.blobs().IsWanted(hash)) {
    if (!partials.contains(hash)) MakeRoom(partials, turn.journal.blobs());
    std::string& content = partials[hash];
    if (content.size() != request->read().offset()) return;  // Another link took it over.
    content += piece.data();
    if (content.size() < std::min<size_t>(size_, piece.size()) && piece.data().size() == kPieceBytes) return;
    const absl::Status status =
        Sha256(content) == hash ? turn.journal.ReceiveBlob(content) : absl::DataLossError("it does not match its hash");
    if (!status.ok()) {
      ++turn.state.skipped;
      Log(LogLevel::kWarning,
          absl::StrCat("skipped a blob from ", turn.status().neighbour.name(), ": ", status.message()));
    }
  }
  if (piece.size() > 0) partials.erase(hash);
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
      std::erase_if(first_waits_, [&](const auto& entry) { return !turn.journal.blobs().IsWanted(entry.first); });
    } else if (!turn.state.blob_claims.IsFree(blob->hash(), turn.link, turn.now) &&
               turn.now < first_waits_.try_emplace(blob->hash(), turn.now).first->second + kPatienceSeconds) {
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
