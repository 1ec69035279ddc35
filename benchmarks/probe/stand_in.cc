#include "benchmarks/probe/stand_in.h"

#include <grpcpp/channel.h>

#include "common/net/transport.h"

namespace koalition {

StandIn::StandIn(const Address& server, int number)
    : name_(absl::StrCat("r", number)),
      forger_(OriginNamed(name_, v1::ROBOT), DecodeNumber(SystemRandom().Bytes(8))),
      records_{forger_.first_record()} {
  const auto stub = [&] {
    return v1::Fleet::NewStub(Dial(server, nullptr, kCoordinatorHost, kMaxFleetMessageBytes).value());
  };
  sync_ = stub()->Sync(&contexts_[0]);
  live_ = stub()->Live(&contexts_[1]);
  threads_[0] = std::jthread([this] {
    for (v1::SyncMessage message; sync_->Read(&message);) Take(message);
  });
  threads_[1] = std::jthread([this] {
    for (v1::LiveReply reply; live_->Read(&reply);) {
    }
  });
}

StandIn::~StandIn() {
  for (grpc::ClientContext& context : contexts_) context.TryCancel();
}

void StandIn::Report() {
  v1::LiveReport report;
  report.mutable_status()->set_name(name_);
  live_->Write(report);
}

void StandIn::See(const std::string& blob, const RecordId& repeated) {
  const std::lock_guard lock(mutex_);
  blobs_[Sha256(blob)] = blob;
  seconds_[ParseEntry(records_.emplace_back(forger_.Sign(SightingRecord(blob, repeated))))->id] = {
      SystemClock().Seconds(), INFINITY};
  Offer();
}

std::vector<double> StandIn::VerdictMilliseconds() {
  const std::lock_guard lock(mutex_);
  std::vector<double> times;
  for (const auto& [id, seconds] : seconds_) times.push_back(1000 * (seconds.second - seconds.first));
  return times;
}

void StandIn::Offer() {
  if (!open_pull_) return;
  v1::SyncMessage answer;
  answer.set_serial(open_pull_->serial());
  for (size_t i = open_pull_->pull().after().position(); i < records_.size(); ++i)
    answer.mutable_offer()->add_ids(ParseEntry(records_[i])->id);
  if (!answer.has_offer() && open_pull_->pull().wait()) return;
  answer.mutable_offer()->mutable_end()->set_position(records_.size());
  open_pull_.reset();
  sync_->Write(answer);
}

void StandIn::Pull() {
  v1::SyncMessage request;
  request.set_serial(++serial_);
  *request.mutable_pull()->mutable_after() = cursor_;
  request.mutable_pull()->set_wait(caught_up_);
  sync_->Write(request);
}

void StandIn::Read() {
  if (wanted_.empty()) return;
  v1::SyncMessage request;
  request.mutable_read()->set_hash(wanted_.front());
  request.mutable_read()->set_offset(offset_);
  sync_->Write(request);
}

void StandIn::Take(const v1::SyncMessage& message) {
  const std::lock_guard lock(mutex_);
  v1::SyncMessage out;
  out.set_serial(message.serial());
  if (message.has_hello() && serial_ == 0) {
    v1::SyncMessage::Hello& hello = *out.mutable_hello() = message.hello();
    hello.set_name(name_);
    hello.set_role(v1::ROBOT);
    hello.set_journal(SystemRandom().Bytes(8));
    hello.set_acknowledges(true);
    sync_->Write(out);
    Pull();
  } else if (message.has_pull()) {
    open_pull_ = message;
    Offer();
  } else if (message.has_fetch()) {
    for (const RecordId& id : message.fetch().ids()) out.mutable_records()->add_records(records_.at(SequenceOf(id)));
    sync_->Write(out);
  } else if (message.has_read()) {
    const std::string& blob = blobs_[message.read().hash()];
    out.mutable_piece()->set_size(blob.size());
    out.mutable_piece()->set_data(std::string(absl::ClippedSubstr(blob, message.read().offset(), kPieceBytes)));
    sync_->Write(out);
  } else if (message.has_offer()) {
    cursor_ = message.offer().end();
    // What was there before, it is taken to have.
    if (!caught_up_ || message.offer().ids().empty()) return caught_up_ = caught_up_ || !message.offer().more(), Pull();
    *out.mutable_fetch()->mutable_ids() = message.offer().ids();
    sync_->Write(out);
  } else if (message.has_records()) {
    const bool reading = !wanted_.empty();
    for (const std::string& bytes : message.records().records()) {
      const v1::Record record = ParseEntry(bytes)->record;
      if (seconds_.contains(record.key())) seconds_[record.key()].second = SystemClock().Seconds();
      // By its verdict the coordinator has a sighting's blob, which saves asking twice.
      if (record.blobs_size() > 0) announced_[MakeId(record.origin(), record.sequence())] = record.blobs(0).hash();
      if (const auto blob = announced_.extract(record.key())) wanted_.push_back(blob.mapped());
    }
    Pull();
    if (!reading) Read();
  } else if (message.has_piece()) {
    if ((offset_ += kPieceBytes) >= message.piece().size()) wanted_.pop_front(), offset_ = 0;
    Read();
  }
}

}  // namespace koalition
