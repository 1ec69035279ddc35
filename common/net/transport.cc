#include "common/net/transport.h"

#include <google/protobuf/stubs/logging.h>
#include <grpc/support/log.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/health_check_service_interface.h>

#include <mutex>

#include "absl/strings/str_join.h"
#include "common/base/text.h"
#include "common/net/discovery.h"
#include "common/vision/image_io.h"

namespace koalition {
namespace {

constexpr int kMaxCalls = 1024;

// A dead link shows within the sum of the first two. The timeout also ends a connection whose data has gone
// unacknowledged for that long, before TCP's own retries are more than about 3 s apart.
constexpr std::pair<const char*, int> kSettings[] = {
    {GRPC_ARG_KEEPALIVE_TIME_MS, 4000},
    {GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 6000},
    {GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1},
    {GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0},
    {GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0},
    {GRPC_ARG_HTTP2_BDP_PROBE, 0},  // Its pings cost more than a repeat does.
    {GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 1 << 20},
    {GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, 4000},  // Really the timeout for connecting.
    {GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1},
    {GRPC_ARG_ENABLE_HTTP_PROXY, 0},
    {GRPC_ARG_ENABLE_RETRIES, 0},
    {GRPC_ARG_ALLOW_REUSEPORT, 0},
};

void SetUpOnce() {
  static std::once_flag once;
  std::call_once(once, [] {
    // Every failure reaches us as a status, and these libraries would log it again with no limit on rate.
    if (getenv("GRPC_VERBOSITY") == nullptr) gpr_set_log_function([](gpr_log_func_args*) {});
    google::protobuf::SetLogHandler(nullptr);
    setenv("GRPC_DNS_RESOLVER", "native", 0);  // The default one skips mDNS, and so names like robot.local.
    grpc_init();                               // Never shut down, which would cost each reconnection its threads.
    grpc::EnableDefaultHealthCheckService(true);
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  });
}

}  // namespace

const int kMaxApiMessageBytes = kMaxImageBytes + (1 << 20);

absl::Status CheckReachableSafely(const Address& address, const Credentials* credentials) {
  return Require(credentials != nullptr || address.IsLoopback(), address.ToString(),
                 " is not loopback, so it needs certificates: make them with `koalition certs init` and "
                 "`koalition certs issue`, then pass --certs");
}

absl::StatusOr<std::shared_ptr<grpc::Channel>> Dial(const Address& address, const Credentials* credentials,
                                                    const char* host, int max_message_bytes) {
  SetUpOnce();
  RETURN_IF_ERROR(CheckReachableSafely(address, credentials));
  grpc::ChannelArguments arguments;
  for (const auto& [name, value] : kSettings) arguments.SetInt(name, value);
  arguments.SetMaxReceiveMessageSize(max_message_bytes);
  if (credentials != nullptr) arguments.SetSslTargetNameOverride(address.IsAuto() ? kCoordinatorHost : host);
  std::string target = "dns:///" + address.ToString();
  if (address.IsAuto()) {  // gRPC takes the first whose handshake succeeds.
    ASSIGN_OR_RETURN(const std::vector<Address> found, FindCoordinators(*credentials));
    target =
        "ipv4:" + absl::StrJoin(found, ",", [](std::string* out, const Address& each) { *out += each.ToString(); });
  }
  return grpc::CreateCustomChannel(
      target,
      credentials != nullptr
          ? grpc::SslCredentials({credentials->authority_pem, credentials->key_pem, credentials->certificate_pem})
          : grpc::InsecureChannelCredentials(),
      arguments);
}

absl::StatusOr<std::unique_ptr<Listener>> Listener::Start(const std::optional<Address>& address,
                                                          const Credentials* credentials,
                                                          const std::vector<grpc::Service*>& services) {
  SetUpOnce();
  std::unique_ptr<Listener> listener(new Listener);
  grpc::ServerBuilder builder;
  for (const auto& [name, value] : kSettings) builder.AddChannelArgument(name, value);
  builder.SetMaxReceiveMessageSize(kMaxApiMessageBytes);
  builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(kMaxCalls));
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, 4);
  for (grpc::Service* service : services) builder.RegisterService(service);
  if (address) {
    RETURN_IF_ERROR(CheckReachableSafely(*address, credentials));
    RETURN_IF_ERROR(address->CheckFree());
    grpc::SslServerCredentialsOptions tls(GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
    if (credentials != nullptr) {
      tls.pem_root_certs = credentials->authority_pem;
      tls.pem_key_cert_pairs = {{credentials->key_pem, credentials->certificate_pem}};
    }
    listener->address_ = *address;
    builder.AddListeningPort(
        address->ToString(),
        credentials != nullptr ? grpc::SslServerCredentials(tls) : grpc::InsecureServerCredentials(),
        &listener->address_.port);
  }
  listener->server_ = builder.BuildAndStart();
  if (!listener->server_) return absl::UnavailableError("cannot listen on " + address.value_or(Address()).ToString());
  return listener;
}

Listener::~Listener() {
  if (server_) server_->Shutdown(std::chrono::system_clock::now());
}

std::shared_ptr<grpc::Channel> Listener::InProcessChannel() {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(kMaxApiMessageBytes);
  return server_->InProcessChannel(arguments);
}

// The message travels in a header, and gRPC limits those to 8 kB after escaping.
std::string MessageToSend(const absl::Status& status) { return Printable(status.message().substr(0, 2000)); }

grpc::Status ToGrpc(const absl::Status& status) {
  return {static_cast<grpc::StatusCode>(status.code()), MessageToSend(status)};
}

absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
}

}  // namespace koalition
