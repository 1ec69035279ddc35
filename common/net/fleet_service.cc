#include "common/net/fleet_service.h"

#include "absl/strings/str_replace.h"
#include "common/base/log.h"
#include "common/base/text.h"
#include "common/net/gate.h"
#include "common/net/link.h"
#include "common/net/transport.h"
#include "koalition/v1/sync.grpc.pb.h"

namespace koalition {
namespace {

constexpr size_t kMaxReportBytes = 8 << 10;

// gRPC gives "ipv4:10.0.0.1:5000" or "ipv6:%5B::1%5D:5000".
std::string CallerHost(const grpc::ServerContext& context) {
  const std::string peer = absl::StrReplaceAll(context.peer(), {{"%5B", "["}, {"%5D", "]"}});
  return Address::Parse(peer.substr(peer.find(':') + 1)).value_or(Address()).host;
}

class FleetService : public v1::Fleet::Service {
 public:
  FleetService(Node& node, ReportHandler on_report, std::function<bool()> sharing)
      : node_(node), on_report_(std::move(on_report)), sharing_(std::move(sharing)) {}

  grpc::Status Sync(grpc::ServerContext* context,
                    grpc::ServerReaderWriter<v1::SyncMessage, v1::SyncMessage>* stream) override {
    if (!sharing_()) return ToGrpc(absl::UnavailableError("that robot shares only after its run"));
    const auto caller = Admit(node_, context->auth_context().get(), Right::kSync);
    const absl::Status status = !caller.ok()
                                    ? caller.status()
                                    : RunLink(node_, *caller,
                                              {[&](v1::SyncMessage* message) { return stream->Read(message); },
                                               [&](const v1::SyncMessage& message) { return stream->Write(message); },
                                               [&] { context->TryCancel(); }});
    if (!status.ok())
      Log(LogLevel::kWarning, absl::StrCat("ended the link from ", CallerHost(*context), ": ", status.message()));
    return ToGrpc(status);
  }

  grpc::Status Live(grpc::ServerContext* context,
                    grpc::ServerReaderWriter<v1::LiveReply, v1::LiveReport>* stream) override {
    return ToGrpc(ServeLive(*context, *stream));
  }

 private:
  absl::Status ServeLive(grpc::ServerContext& context,
                         grpc::ServerReaderWriter<v1::LiveReply, v1::LiveReport>& stream) {
    if (!on_report_) return absl::FailedPreconditionError("that is an agent, not a coordinator; use --peer for it");
    ASSIGN_OR_RETURN(const std::optional<Identity> caller, Admit(node_, context.auth_context().get(), Right::kSync));
    RateLimit limit(50, 10);
    for (v1::LiveReport report; stream.Read(&report);) {
      if (!limit.Take(node_.clock().Seconds())) return absl::ResourceExhaustedError("over 10 reports a second");
      RETURN_IF_ERROR(CheckNotRevoked(node_, caller));
      RETURN_IF_ERROR(
          Require(report.ByteSizeLong() <= kMaxReportBytes, "a report is at most ", kMaxReportBytes, " bytes"));
      RETURN_IF_ERROR(CheckName(report.status().name()));
      if (caller && caller->name != report.status().name())
        return absl::PermissionDeniedError("the report is not in the certificate's name");
      if (!stream.Write(on_report_(report, CallerHost(context)))) break;
    }
    return absl::OkStatus();
  }

  Node& node_;
  const ReportHandler on_report_;
  const std::function<bool()> sharing_;
};

}  // namespace

std::shared_ptr<grpc::Service> MakeFleetService(Node& node, ReportHandler on_report, std::function<bool()> sharing) {
  return std::make_shared<FleetService>(node, std::move(on_report), std::move(sharing));
}

}  // namespace koalition
