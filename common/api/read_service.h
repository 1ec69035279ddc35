#pragma once

#include <functional>

#include "common/net/gate.h"
#include "common/net/transport.h"
#include "koalition/v1/api.grpc.pb.h"

namespace koalition {

// The calls that every node answers. The others return UNIMPLEMENTED unless a subclass takes them.
class ReadService : public v1::Koalition::Service {
 public:
  using StatusSource = std::function<absl::StatusOr<v1::TeamStatus>()>;

  ReadService(Node& node, StatusSource status) : node_(node), status_(std::move(status)) {}

  grpc::Status ListConcepts(grpc::ServerContext* context, const v1::ListConceptsRequest* request,
                            v1::ListConceptsResponse* response) override;
  grpc::Status GetConcept(grpc::ServerContext* context, const v1::GetConceptRequest* request,
                          v1::Concept* response) override;
  grpc::Status ListConfusions(grpc::ServerContext* context, const v1::ListConfusionsRequest* request,
                              v1::ListConfusionsResponse* response) override;
  grpc::Status Recognize(grpc::ServerContext* context, const v1::RecognizeRequest* request,
                         v1::RecognizeResponse* response) override;
  grpc::Status GetStatus(grpc::ServerContext* context, const v1::GetStatusRequest* request,
                         v1::TeamStatus* response) override;

 protected:
  // Checks the caller's right, and answers with what `work` returns.
  template <typename Response, typename Work>
  grpc::Status Answer(grpc::ServerContext* context, Right right, Response* response, Work work) {
    if (const auto caller = Admit(node_, context->auth_context().get(), right); !caller.ok())
      return ToGrpc(caller.status());
    absl::StatusOr<Response> result = work();
    if (!result.ok()) return ToGrpc(result.status());
    *response = *std::move(result);
    return grpc::Status::OK;
  }

  Node& node() { return node_; }

 private:
  Node& node_;
  const StatusSource status_;
};

}  // namespace koalition
