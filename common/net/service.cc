#include "common/net/service.h"

#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/codegen/method_handler.h>

#include <deque>
#include <string>
#include <utility>

namespace koalition {

class Service::Methods : public grpc::Service {
 public:
  using grpc::Service::AddMethod;
  std::deque<std::string> paths;  // gRPC keeps pointers to these.
};

Service::Service(std::string name, Node* node) : name_(std::move(name)), node_(node), methods_(new Methods) {}
Service::~Service() = default;

grpc::Service* Service::ForListener() { return methods_.get(); }

std::optional<Right> Service::RightFor(const std::string& method) const {
  return handlers_.contains(method) ? std::optional(handlers_.at(method).first) : std::nullopt;
}

absl::StatusOr<std::string> Service::Call(const std::string& method, const Message& request) const {
  return handlers_.contains(method) ? handlers_.at(method).second(request) : absl::UnimplementedError(kNotCoordinator);
}

void Service::AddUntyped(const char* method, Right right, const Message& prototype, Handler handler) {
  handlers_[method] = {right, handler};
  const auto serve = [this, right, &prototype, handler = std::move(handler)](
                         grpc::ServerContext& context, const grpc::ByteBuffer& in, grpc::ByteBuffer& out) {
    if (node_ != nullptr) RETURN_IF_ERROR(Admit(*node_, context.auth_context().get(), right).status());
    grpc::Slice bytes;
    RETURN_IF_ERROR(FromGrpc(in.DumpToSingleSlice(&bytes)));
    const std::unique_ptr<Message> request(prototype.New());
    RETURN_IF_ERROR(ParseMessage({reinterpret_cast<const char*>(bytes.begin()), bytes.size()}, *request));
    if (context.IsCancelled()) return absl::DeadlineExceededError("the caller has given up");
    ASSIGN_OR_RETURN(const std::string response, handler(*request));
    bytes = grpc::Slice(response);
    out = grpc::ByteBuffer(&bytes, 1);
    return absl::OkStatus();
  };
  methods_->AddMethod(new grpc::internal::RpcServiceMethod(
      methods_->paths.emplace_back(absl::StrCat("/", name_, "/", method)).c_str(),
      grpc::internal::RpcMethod::NORMAL_RPC,
      new grpc::internal::RpcMethodHandler<Methods, grpc::ByteBuffer, grpc::ByteBuffer>(
          [serve](Methods*, grpc::ServerContext* context, const grpc::ByteBuffer* in, grpc::ByteBuffer* out) {
            return ToGrpc(serve(*context, *in, *out));
          },
          methods_.get())));
}

}  // namespace koalition
