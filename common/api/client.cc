#include "common/api/client.h"

#include <grpcpp/channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>

namespace koalition {

absl::StatusOr<Client> Client::Connect(const Address& address, const Credentials* credentials, const char* service) {
  ASSIGN_OR_RETURN(const std::shared_ptr<grpc::Channel> channel,
                   Dial(address, credentials, kAnyNodeHost, kMaxApiMessageBytes));
  const auto deadline = std::chrono::system_clock::now() + std::chrono::seconds(4);
  grpc_connectivity_state state = channel->GetState(true);
  while (state != GRPC_CHANNEL_READY && state != GRPC_CHANNEL_TRANSIENT_FAILURE &&
         channel->WaitForStateChange(state, deadline)) {
    state = channel->GetState(true);
  }
  if (state == GRPC_CHANNEL_READY) return Client(channel, service);
  return absl::UnavailableError(
      absl::StrCat("cannot reach ", address.ToString(), ": no node answers there",
                   credentials != nullptr ? " with this team's certificates" : ", or it needs --certs"));
}

absl::Status Client::Call(const char* method, const google::protobuf::Message& request,
                          google::protobuf::Message& response, double timeout_seconds) const {
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() +
                       std::chrono::milliseconds(static_cast<int64_t>(timeout_seconds * 1000)));
  grpc::CompletionQueue queue;
  grpc::TemplatedGenericStub<google::protobuf::Message, google::protobuf::Message> stub(channel_);
  const auto call = stub.PrepareUnaryCall(&context, absl::StrCat("/", service_, "/", method), request, &queue);
  call->StartCall();
  grpc::Status status;
  call->Finish(&response, &status, nullptr);
  void* tag = nullptr;
  bool ok = false;
  queue.Next(&tag, &ok);
  if (status.error_code() == grpc::StatusCode::UNIMPLEMENTED && service_ == absl::string_view(kApiService)) {
    return absl::UnimplementedError(kNotCoordinator);
  }
  return FromGrpc(status);
}

}  // namespace koalition
