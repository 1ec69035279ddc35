#include "common/net/service.h"

#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/codegen/method_handler.h>

#include <deque>
#include <string>
#include <utility>

#include "common/net/request_log.h"
#include "koalition/v1/api.pb.h"

namespace koalition {

namespace {

using google::protobuf::Message;

constexpr int kMaxStreams = 256;  // Each takes a thread, and robots need the rest.

// A stop must wait for no disk, and may as well be carried out twice.
std::string RequestId(const Message& request) {
  const auto* order = dynamic_cast<const v1::OrderRobotsRequest*>(&request);
  const google::protobuf::FieldDescriptor* field = request.GetDescriptor()->FindFieldByName("request_id");
  if (field == nullptr || (order != nullptr && order->order().has_stop())) return "";
  return request.GetReflection()->GetString(request, field);
}

absl::Status CheckRight(Node* node, const grpc::ServerContext& context, Right right) {
  return node == nullptr ? absl::OkStatus() : Admit(*node, context.auth_context().get(), right).status();
}

absl::StatusOr<std::unique_ptr<Message>> Parse(const grpc::ByteBuffer& in, const Message& prototype) {
  grpc::Slice bytes;
  RETURN_IF_ERROR(FromGrpc(in.DumpToSingleSlice(&bytes)));
  std::unique_ptr<Message> request(prototype.New());
  RETURN_IF_ERROR(ParseMessage({reinterpret_cast<const char*>(bytes.begin()), bytes.size()}, *request));
  return request;
}

grpc::ByteBuffer ToBuffer(const std::string& message) {
  const grpc::Slice bytes(message);
  return {&bytes, 1};
}

}  // namespace

class Service::Methods : public grpc::Service {
 public:
  void Add(std::string path, grpc::internal::RpcMethod::RpcType type, grpc::internal::MethodHandler* handler) {
    AddMethod(new grpc::internal::RpcServiceMethod(paths_.emplace_back(std::move(path)).c_str(), type, handler));
  }

 private:
  std::deque<std::string> paths_;  // gRPC keeps pointers to these.
};

Service::Service(std::string name, Node* node)
    : name_(std::move(name)),
      node_(node),
      methods_(new Methods),
      requests_(node == nullptr ? nullptr : new RequestLog(*node)) {}

Service::~Service() = default;

grpc::Service* Service::ForListener() { return methods_.get(); }

std::optional<Right> Service::RightFor(const std::string& method) const {
  return rights_.contains(method) ? std::optional(rights_.at(method)) : std::nullopt;
}

absl::StatusOr<std::string> Service::Call(const std::string& method, const Message& request) const {
  if (!handlers_.contains(method)) return absl::UnimplementedError(kNotCoordinator);
  const auto work = [&] { return handlers_.at(method)(request); };
  const std::string id = requests_ ? RequestId(request) : "";
  return id.empty() ? work() : requests_->Once(id, method + request.SerializeAsString(), work);
}

absl::StatusOr<Service::Feed> Service::Open(const std::string& method, const Message& request) const {
  if (!openers_.contains(method)) return absl::UnimplementedError(kNotCoordinator);
  if (stream_ticket_.use_count() > kMaxStreams)
    return absl::ResourceExhaustedError(absl::StrCat("this node already has ", kMaxStreams, " watchers"));
  return [ticket = stream_ticket_, feed = openers_.at(method)(request)] { return feed(); };
}

void Service::AddUntyped(const char* method, Right right, const Message& prototype, Handler handler) {
  rights_[method] = right;
  handlers_[method] = std::move(handler);
  const auto serve = [=, this, &prototype](grpc::ServerContext& context, const grpc::ByteBuffer& in,
                                           grpc::ByteBuffer& out) {
    RETURN_IF_ERROR(CheckRight(node_, context, right));
    ASSIGN_OR_RETURN(const auto request, Parse(in, prototype));
    if (context.IsCancelled()) return absl::DeadlineExceededError("the caller has given up");
    ASSIGN_OR_RETURN(const std::string response, Call(method, *request));
    return out = ToBuffer(response), absl::OkStatus();
  };
  methods_->Add(absl::StrCat("/", name_, "/", method), grpc::internal::RpcMethod::NORMAL_RPC,
                new grpc::internal::RpcMethodHandler<Methods, grpc::ByteBuffer, grpc::ByteBuffer>(
                    [serve](Methods*, grpc::ServerContext* context, const grpc::ByteBuffer* in, grpc::ByteBuffer* out) {
                      return ToGrpc(serve(*context, *in, *out));
                    },
                    methods_.get()));
}

void Service::AddUntypedStream(const char* method, Right right, const Message& prototype, Opener open) {
  using Writer = grpc::ServerWriter<grpc::ByteBuffer>;
  rights_[method] = right;
  openers_[method] = std::move(open);
  const auto serve = [=, this, &prototype](grpc::ServerContext& context, const grpc::ByteBuffer& in, Writer& writer) {
    RETURN_IF_ERROR(CheckRight(node_, context, right));
    ASSIGN_OR_RETURN(const auto request, Parse(in, prototype));
    ASSIGN_OR_RETURN(const Feed feed, Open(method, *request));
    while (!context.IsCancelled()) {
      ASSIGN_OR_RETURN(const std::optional<std::string> message, feed());
      RETURN_IF_ERROR(CheckRight(node_, context, right));  // The certificate may have been revoked since.
      if (message && !writer.Write(ToBuffer(*message))) break;
    }
    return absl::UnavailableError("the stream was cut off");
  };
  methods_->Add(absl::StrCat("/", name_, "/", method), grpc::internal::RpcMethod::SERVER_STREAMING,
                new grpc::internal::ServerStreamingHandler<Methods, grpc::ByteBuffer, grpc::ByteBuffer>(
                    [serve](Methods*, grpc::ServerContext* context, const grpc::ByteBuffer* in, Writer* writer) {
                      return ToGrpc(serve(*context, *in, *writer));
                    },
                    methods_.get()));
}

}  // namespace koalition
