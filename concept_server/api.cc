#include "concept_server/api.h"

#include <memory>
#include <utility>

#include "concept_server/edits.h"

namespace koalition {

std::unique_ptr<Service> MakeApi(Node& node, StatusSource status) {
  auto service = std::make_unique<Service>(kApiService, &node);
  AddReadCalls(*service, node, std::move(status));
  if (node.author().role != v1::COORDINATOR) return service;
  service->Add("UpdateConcept", Right::kEdit, node, UpdateConcept);
  service->Add("MergeConcepts", Right::kEdit, node, MergeConcepts);
  service->Add("SplitConcept", Right::kEdit, node, SplitConcept);
  service->Add("SeparateConcepts", Right::kEdit, node, SeparateConcepts);
  service->Add("ForgetConcept", Right::kEdit, node, ForgetConcept);
  service->Add("TeachConcept", Right::kEdit, node, TeachConcept);
  service->Add("RevokeCertificate", Right::kEdit, node, RevokeCertificate);
  return service;
}

}  // namespace koalition
