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

// A gRPC service of unary calls, each a function from a request to a response or an error. Its users need none of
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

  grpc::Service* ForListener();

  // For a gateway that admits its own callers. Nothing, and UNIMPLEMENTED, for a call that was not added.
  std::optional<Right> RightFor(const std::string& method) const;
  absl::StatusOr<std::string> Call(const std::string& method, const google::protobuf::Message& request) const;

 private:
  using Message = google::protobuf::Message;
  using Handler = std::function<absl::StatusOr<std::string>(const Message&)>;
  class Methods;

  void AddUntyped(const char* method, Right right, const Message& prototype, Handler handler);

  const std::string name_;
  Node* const node_;
  const std::unique_ptr<Methods> methods_;
  std::map<std::string, std::pair<Right, Handler>> handlers_;
};

}  // namespace koalition
