#include "concept_server/edit_service.h"

#include "common/api/read_service.h"
#include "concept_server/edits.h"

namespace koalition {
namespace {

class EditService : public ReadService {
 public:
  using ReadService::ReadService;

  grpc::Status UpdateConcept(grpc::ServerContext* context, const v1::UpdateConceptRequest* request,
                             v1::Concept* response) override {
    return Answer(context, Right::kEdit, response, [&] { return koalition::UpdateConcept(node(), *request); });
  }

  grpc::Status MergeConcepts(grpc::ServerContext* context, const v1::MergeConceptsRequest* request,
                             v1::Concept* response) override {
    return Answer(context, Right::kEdit, response, [&] { return koalition::MergeConcepts(node(), *request); });
  }

  grpc::Status SplitConcept(grpc::ServerContext* context, const v1::SplitConceptRequest* request,
                            v1::ListConceptsResponse* response) override {
    return Answer(context, Right::kEdit, response, [&] { return koalition::SplitConcept(node(), *request); });
  }

  grpc::Status SeparateConcepts(grpc::ServerContext* context, const v1::SeparateConceptsRequest* request,
                                v1::ListConceptsResponse* response) override {
    return Answer(context, Right::kEdit, response, [&] { return koalition::SeparateConcepts(node(), *request); });
  }

  grpc::Status ForgetConcept(grpc::ServerContext* context, const v1::ForgetConceptRequest* request,
                             v1::Concept* response) override {
    return Answer(context, Right::kEdit, response, [&] { return koalition::ForgetConcept(node(), *request); });
  }

  grpc::Status TeachConcept(grpc::ServerContext* context, const v1::TeachConceptRequest* request,
                            v1::Concept* response) override {
    return Answer(context, Right::kEdit, response, [&] { return koalition::TeachConcept(node(), *request); });
  }

  grpc::Status RevokeCertificate(grpc::ServerContext* context, const v1::RevokeCertificateRequest* request,
                                 v1::RevokeCertificateResponse* response) override {
    return Answer(context, Right::kEdit, response, [&] { return koalition::RevokeCertificate(node(), *request); });
  }
};

}  // namespace

std::shared_ptr<grpc::Service> MakeApiService(Node& node, std::function<absl::StatusOr<v1::TeamStatus>()> status) {
  if (node.author().role != v1::COORDINATOR) return std::make_shared<ReadService>(node, std::move(status));
  return std::make_shared<EditService>(node, std::move(status));
}

}  // namespace koalition
