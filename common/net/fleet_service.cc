#include "common/net/fleet_service.h"

#include <deque>

#include "absl/strings/str_replace.h"
#include "common/base/log.h"
#include "common/base/text.h"
#include "common/base/worker.h"
#include "common/net/gate.h"
#include "common/net/link.h"
#include "common/net/transport.h"
#include "koalition/v1/sync.grpc.pb.h"

namespace koalition {
namespace {

constexpr size_t kMaxReportBytes = 64 << 10;  // With a frame.
constexpr int kMaxStreams = 32;

// gRPC gives "ipv4:10.0.0.1:5000" or "ipv6:%5B::1%5D:5000".
std::string CallerHost(const grpc::ServerContext& context) {
  const std::string peer = absl::StrReplaceAll(context.peer(), {{"%5B", "["}, {"%5D", "]"}});
  return Address::Parse(peer.substr(peer.find(':') + 1)).value_or(Address()).host;
}

// Reads a message as bytes, so that its size is checked before it is parsed.
template <typename Stream>
bool ReadWithin(Stream& stream, size_t max_bytes, google::protobuf::MessageLite& message, absl::Status& fault) {
  grpc::ByteBuffer buffer;
  grpc::Slice bytes;
  if (!stream.Read(&buffer)) return false;
  fault = Require(buffer.Length() <= max_bytes, "a message is over the limit of ", max_bytes, " bytes");
  if (fault.ok()) fault = FromGrpc(buffer.DumpToSingleSlice(&bytes));
  if (fault.ok()) fault = ParseMessage({reinterpret_cast<const char*>(bytes.begin()), bytes.size()}, message);
  return fault.ok();
}

// Writes to one robot on a thread of its own, so that a robot on a bad link delays no other's stop.
class LiveWriter {
 public:
  explicit LiveWriter(std::function<void(const v1::LiveReply&)> write)
      : worker_([queue = queue_, write = std::move(write)] {
          std::unique_lock lock(queue->mutex);
          const std::deque<v1::LiveReply> replies = std::exchange(queue->replies, {});
          lock.unlock();
          for (const v1::LiveReply& reply : replies) write(reply);
          return 60.0;
        }) {
    queue_->worker = &worker_;
  }
  ~LiveWriter() {
    const std::lock_guard lock(queue_->mutex);
    queue_->worker = nullptr;
  }

  LiveSender Sender() const {
    return [queue = queue_](const v1::LiveReply& reply) {
      const std::lock_guard lock(queue->mutex);
      if (queue->worker == nullptr) return;
      if (queue->replies.size() == kMaxWaiting) queue->replies.pop_front();
      queue->replies.push_back(reply);
      queue->worker->Wake();
    };
  }

 private:
  static constexpr size_t kMaxWaiting = 16;
  struct Queue {
    std::mutex mutex;
    std::deque<v1::LiveReply> replies;
    Worker* worker = nullptr;
  };

  const std::shared_ptr<Queue> queue_ = std::make_shared<Queue>();
  Worker worker_;
};

// The service Fleet of sync.proto. Its generated base class would parse each message itself.
class FleetService : public grpc::Service {
 public:
  FleetService(Node& node, ReportHandler on_report, std::function<bool()> sharing)
      : node_(node), on_report_(std::move(on_report)), sharing_(std::move(sharing)) {
    Add("/koalition.v1.Fleet/Sync", &FleetService::Sync);
    Add("/koalition.v1.Fleet/Live", &FleetService::Live);
  }

 private:
  template <typename Reply>
  using Call = grpc::ServerReaderWriter<Reply, grpc::ByteBuffer>;

  template <typename Reply>
  void Add(const char* name,
           absl::Status (FleetService::*serve)(grpc::ServerContext&, Call<Reply>&, const std::optional<Identity>&)) {
    const auto handle = [serve](FleetService* self, grpc::ServerContext* context, Call<Reply>* call) {
      const absl::Status status = self->Hold(
          *context, [&](const std::optional<Identity>& caller) { return (self->*serve)(*context, *call, caller); });
      if (!status.ok())
        Log(LogLevel::kWarning, absl::StrCat("ended a stream from ", CallerHost(*context), ": ", status.message()));
      return ToGrpc(status);
    };
    AddMethod(new grpc::internal::RpcServiceMethod(
        name, grpc::internal::RpcMethod::BIDI_STREAMING,
        new grpc::internal::BidiStreamingHandler<FleetService, grpc::ByteBuffer, Reply>(handle, this)));
  }

  // Each stream takes a thread, so one certificate may hold only a few.
  absl::Status Hold(const grpc::ServerContext& context,
                    const std::function<absl::Status(const std::optional<Identity>&)>& serve) {
    ASSIGN_OR_RETURN(const std::optional<Identity> caller, Admit(node_, context.auth_context().get(), Right::kSync));
    if (!caller) return serve(caller);
    const auto count = [&](int change) {
      const std::lock_guard lock(mutex_);
      return streams_[caller->serial] += change;
    };
    absl::Status status =
        count(1) > kMaxStreams ? absl::ResourceExhaustedError("too many streams with one certificate") : serve(caller);
    count(-1);
    return status;
  }

  absl::Status Sync(grpc::ServerContext& context, Call<v1::SyncMessage>& call, const std::optional<Identity>& caller) {
    if (!sharing_()) return absl::UnavailableError("that robot shares only after its run");
    absl::Status fault;
    const Stream stream{
        [&](v1::SyncMessage* message) { return ReadWithin(call, kMaxFleetMessageBytes, *message, fault); },
        [&](const v1::SyncMessage& message) { return call.Write(message); }, [&] { context.TryCancel(); }};
    RETURN_IF_ERROR(RunLink(node_, caller, stream));
    return fault;
  }

  absl::Status Live(grpc::ServerContext& context, Call<v1::LiveReply>& call, const std::optional<Identity>& caller) {
    if (!on_report_) return absl::FailedPreconditionError("that is an agent, not a coordinator; use --peer for it");
    const Worker watchdog([&] {
      if (absl::IsPermissionDenied(CheckNotRevoked(node_, caller))) context.TryCancel();
      return 1.0;
    });
    LiveWriter writer([&](const v1::LiveReply& reply) { call.Write(reply); });
    RateLimit limit(200, 50);
    absl::Status fault;
    for (v1::LiveReport report; ReadWithin(call, kMaxReportBytes, report, fault);) {
      if (!limit.Take(node_.clock().Seconds())) return absl::ResourceExhaustedError("over 50 reports a second");
      RETURN_IF_ERROR(CheckName(report.status().name()));
      if (caller && caller->name != report.status().name())
        return absl::PermissionDeniedError("the report is not in the certificate's name");
      on_report_(report, CallerHost(context), writer.Sender());
    }
    return fault;
  }

  Node& node_;
  const ReportHandler on_report_;
  const std::function<bool()> sharing_;
  std::mutex mutex_;
  std::map<std::string, int> streams_;  // By certificate.
};

}  // namespace

std::shared_ptr<grpc::Service> MakeFleetService(Node& node, ReportHandler on_report, std::function<bool()> sharing) {
  return std::make_shared<FleetService>(node, std::move(on_report), std::move(sharing));
}

}  // namespace koalition
