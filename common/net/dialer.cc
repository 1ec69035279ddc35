#include "common/net/dialer.h"

#include <grpcpp/channel.h>

#include "common/base/log.h"
#include "common/base/worker.h"
#include "common/net/gate.h"
#include "common/net/link.h"
#include "common/net/transport.h"
#include "koalition/v1/sync.grpc.pb.h"

namespace koalition {
namespace {

constexpr double kRedialSeconds = 0.3;
constexpr double kRefusedSeconds = 3;
constexpr double kReportSeconds = 1;
constexpr double kNewsSeconds = 0.02;

class Redialer : public Dialer {
 public:
  // One attempt. It calls `connected` once the other node answers.
  struct Attempt {
    v1::Fleet::Stub& stub;
    grpc::ClientContext& context;
    std::function<void()> connected;
  };

  // With `logged`, changes of contact go to the log.
  Redialer(Node& node, std::vector<Address> addresses, const char* host, bool logged,
           std::function<absl::Status(const Attempt&)> call)
      : node_(node),
        addresses_(std::move(addresses)),
        host_(host),
        logged_(logged),
        call_(std::move(call)),
        worker_([this] { return Try(); }) {}

  ~Redialer() override {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    if (context_ != nullptr) context_->TryCancel();
  }

  absl::Status refusal() const override {
    const std::lock_guard lock(mutex_);
    return refusal_;
  }

 private:
  double Try() {
    const Address& address = addresses_[tries_++ % addresses_.size()];
    // A new channel each time has no back-off to sit out, and looks the name up again.
    const auto channel = Dial(address, node_.author().credentials.get(), host_, kMaxFleetMessageBytes);
    grpc::ClientContext context;
    std::unique_lock lock(mutex_);
    if (stopping_) return kRedialSeconds;
    context_ = &context;
    lock.unlock();
    const auto connected = [&] {
      // Whoever saw the warning should see that it is over.
      Tell(told_ == absl::StatusCode::kUnknown ? LogLevel::kInfo : LogLevel::kWarning,
           "in contact with " + address.ToString(), absl::StatusCode::kOk);
    };
    const absl::Status status =
        channel.ok() ? call_({*v1::Fleet::NewStub(*channel), context, connected}) : channel.status();
    lock.lock();
    context_ = nullptr;
    const bool refused =
        absl::IsFailedPrecondition(status) || absl::IsPermissionDenied(status) || absl::IsUnauthenticated(status);
    refusal_ = refused ? About(address.ToString(), status) : absl::OkStatus();
    if (!stopping_) {
      Tell(LogLevel::kWarning,
           absl::StrCat("no contact with ", address.ToString(),
                        node_.author().credentials ? "" : " (off, or does it need --certs?)",
                        "; will keep trying: ", status.message()),
           refused ? status.code() : absl::StatusCode::kUnavailable);
    }
    return refused ? kRefusedSeconds : kRedialSeconds;
  }

  void Tell(LogLevel level, const std::string& message, absl::StatusCode state) {
    if (logged_ && std::exchange(told_, state) != state) Log(level, message);
  }

  Node& node_;
  const std::vector<Address> addresses_;
  // Robots start at different ones, which spreads them over the servers.
  size_t tries_ = DecodeNumber(Sha256(node_.author().name)) % addresses_.size();
  const char* const host_;
  const bool logged_;
  const std::function<absl::Status(const Attempt&)> call_;
  absl::StatusCode told_ = absl::StatusCode::kUnknown;
  mutable std::mutex mutex_;
  grpc::ClientContext* context_ = nullptr;
  std::atomic<bool> stopping_ = false;
  absl::Status refusal_;
  Worker worker_;
};

// Ends a call, and gives our own reason if there is one, or else the other node's.
template <typename Stream>
absl::Status Finish(Stream& stream, grpc::ClientContext& context, const absl::Status& ours) {
  if (!ours.ok()) context.TryCancel();
  const absl::Status theirs = FromGrpc(stream.Finish());
  return ours.ok() ? theirs : ours;
}

}  // namespace

std::unique_ptr<Dialer> DialSync(Node& node, std::vector<Address> addresses, const char* host) {
  return std::make_unique<Redialer>(node, std::move(addresses), host, true, [&node](const Redialer::Attempt& attempt) {
    const auto stream = attempt.stub.Sync(&attempt.context);
    // The server speaks first. Only then is its certificate known, and nothing is sent before that is checked.
    std::optional<v1::SyncMessage> first(std::in_place);
    if (!stream->Read(&*first)) return Finish(*stream, attempt.context, absl::OkStatus());
    const auto server = Admit(node, attempt.context.auth_context().get(), Right::kSync);
    if (!server.ok()) return Finish(*stream, attempt.context, server.status());
    const auto read = [&](v1::SyncMessage* message) {
      if (first) return *message = *std::exchange(first, std::nullopt), true;
      if (!stream->Read(message)) return false;
      if (!message->has_hello()) attempt.connected();
      return true;
    };
    const auto write = [&](const v1::SyncMessage& message) { return stream->Write(message); };
    return Finish(*stream, attempt.context,
                  RunLink(node, *server, {read, write, [&] { attempt.context.TryCancel(); }}));
  });
}

std::unique_ptr<Dialer> DialLive(Node& node, std::vector<Address> addresses, LiveHandlers handlers) {
  auto call = [&node, handlers = std::move(handlers)](const Redialer::Attempt& attempt) {
    const auto stream = attempt.stub.Live(&attempt.context);
    v1::LiveReply reply;
    if (!stream->Write(handlers.report()) || !stream->Read(&reply))
      return Finish(*stream, attempt.context, absl::OkStatus());
    const auto server = Admit(node, attempt.context.auth_context().get(), Right::kSync);
    if (!server.ok()) return Finish(*stream, attempt.context, server.status());
    Worker reporter([&, due = node.clock().Seconds() + kReportSeconds]() mutable {
      if (node.clock().Seconds() < due && !handlers.has_news()) return kNewsSeconds;
      due = node.clock().Seconds() + kReportSeconds;
      if (absl::IsPermissionDenied(CheckNotRevoked(node, *server))) attempt.context.TryCancel();
      stream->Write(handlers.report());
      return 2 * kNewsSeconds;
    });
    do {
      handlers.on_reply(reply);
    } while (stream->Read(&reply));
    handlers.on_end();
    reporter.Stop();
    return Finish(*stream, attempt.context, absl::OkStatus());
  };
  return std::make_unique<Redialer>(node, std::move(addresses), kCoordinatorHost, false, std::move(call));
}

}  // namespace koalition
