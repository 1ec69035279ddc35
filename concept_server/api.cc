#include "concept_server/api.h"

#include <memory>
#include <utility>

#include "concept_server/edits.h"
#include "concept_server/landmark_edits.h"
#include "concept_server/teaching.h"

namespace koalition {

std::unique_ptr<Service> MakeApi(Node& node, Publisher& publisher, StatusSource status) {
  auto service = std::make_unique<Service>(kApiService, &node);
  AddNodeCalls(*service, node, std::move(status));
  if (node.author().role != v1::COORDINATOR) return service;
  service->Add("UpdateConcept", Right::kEdit, node, UpdateConcept);
  service->Add("MergeConcepts", Right::kEdit, node, MergeConcepts);
  service->Add("SplitConcept", Right::kEdit, node, SplitConcept);
  service->Add("SeparateConcepts", Right::kEdit, node, SeparateConcepts);
  service->Add("ForgetConcept", Right::kEdit, node, ForgetConcept);
  service->Add("TeachConcept", Right::kEdit, node, TeachConcept);
  service->Add("TeachPlace", Right::kEdit, node, TeachPlace);
  service->Add<v1::DeleteLessonsRequest>("DeleteLessons", Right::kEdit,
                                         [&](const auto& request) { return DeleteLessons(node, publisher, request); });
  service->Add<v1::TrainModelRequest>("TrainModel", Right::kEdit,
                                      [&](const auto& request) { return publisher.Train(request); });
  service->Add<v1::RollBackModelRequest>("RollBackModel", Right::kEdit,
                                         [&](const auto& request) { return publisher.RollBack(request); });
  service->Add<v1::AddLandmarkRequest>("AddLandmark", Right::kEdit,
                                       [&](const auto& request) { return AddLandmark(node, publisher, request); });
  service->Add("ImportMap", Right::kEdit, node, ImportMap);
  service->Add("RevokeCertificate", Right::kEdit, node, RevokeCertificate);
  return service;
}

}  // namespace koalition
