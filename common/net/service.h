#pragma once

#include <google/protobuf/message.h>

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "common/net/gate.h"
#include "common/net/transport.h"

namespace grpc {
class Service;
}

namespace koalition {

class RequestLog;

// A gRPC service of calls, each a function from a request to a response or an error. Its users need none of
// gRPC's headers. A call that was not added is UNIMPLEMENTED.
class Service {
 public:
  // `node` checks each caller's right; with none, every caller passes.
  Service(std::string name, Node* node);
  ~Service();

  // `work` takes a Request and returns an absl::StatusOr of a message. It runs on many threads. Add every call before
  // the service is given to a Listener.
  template <typename Request, typename Work>
  void Add(const char* method, Right right, Work work) {
    AddUntyped(method, right, Request::default_instance(),
               [work](const Message& request) -> absl::StatusOr<std::string> {
                 ASSIGN_OR_RETURN(const auto response, work(static_cast<const Request&>(request)));
                 return response.SerializeAsString();
               });
  }

  // The same for a function of a node and a request.
  template <typename Request, typename Response>
  void Add(const char* method, Right right, Node& node, absl::StatusOr<Response> (*work)(Node&, const Request&)) {
    Add<Request>(method, right, [&node, work](const Request& request) { return work(node, request); });
  }

  // Gives a stream's next serialised message, or nothing if none has come within about a second. An error ends it.
  using Feed = std::function<absl::StatusOr<std::optional<std::string>>()>;

  // A call that streams until its caller leaves. `open` takes a Request and returns a Feed.
  template <typename Request, typename Open>
  void AddStream(const char* method, Right right, Open open) {
    AddUntypedStream(method, right, Request::default_instance(),
                     [open](const Message& request) { return open(static_cast<const Request&>(request)); });
  }

  grpc::Service* ForListener();

  // For a gateway that admits its own callers. Nothing, and UNIMPLEMENTED, for a call that was not added.
  std::optional<Right> RightFor(const std::string& method) const;
  absl::StatusOr<std::string> Call(const std::string& method, const google::protobuf::Message& request) const;
  absl::StatusOr<Feed> Open(const std::string& method, const google::protobuf::Message& request) const;

 private:
  using Message = google::protobuf::Message;
  using Handler = std::function<absl::StatusOr<std::string>(const Message&)>;
  using Opener = std::function<Feed(const Message&)>;
  class Methods;

  void AddUntyped(const char* method, Right right, const Message& prototype, Handler handler);
  void AddUntypedStream(const char* method, Right right, const Message& prototype, Opener open);

  const std::string name_;
  Node* const node_;
  const std::unique_ptr<Methods> methods_;
  const std::unique_ptr<RequestLog> requests_;
  std::map<std::string, Right> rights_;
  std::map<std::string, Handler> handlers_;
  std::map<std::string, Opener> openers_;
  const std::shared_ptr<int> stream_ticket_ = std::make_shared<int>();  // Each open Feed holds a copy.
};

}  // namespace koalition
