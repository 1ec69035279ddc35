#include "common/api/read_calls.h"

#include "common/api/concept_queries.h"
#include "common/api/detections.h"
#include "common/api/landmark_calls.h"
#include "common/api/lookup.h"
#include "common/api/model_calls.h"
#include "common/api/pictures.h"
#include "common/api/tokens.h"
#include "common/vision/image_io.h"

namespace koalition {
namespace {

absl::StatusOr<v1::Concept> GetConcept(Node& node, const v1::GetConceptRequest& request) {
  v1::Concept described;
  RETURN_IF_ERROR(node.Transact([&](Transaction& transaction) {
    ASSIGN_OR_RETURN(const v1::ConceptRow row, FindConcept(transaction.tables, request.concept_id()));
    described = DescribeConcept(transaction.tables, row, true);
    return absl::OkStatus();
  }));
  if (request.thumbnail()) described.set_thumbnail(DrawThumbnail(node, described));
  if (request.contact_sheet()) described.set_contact_sheet(DrawConcept(node, described));
  return described;
}

absl::StatusOr<v1::ListConfusionsResponse> GetConfusions(Node& node, const v1::ListConfusionsRequest& request) {
  auto confusions = node.Read([](Transaction& transaction) { return ListConfusions(transaction.tables); });
  if (confusions.ok() && request.picture()) confusions->set_picture(DrawConfusions(node, *confusions));
  return confusions;
}

absl::StatusOr<v1::RecognizeResponse> Recognize(Node& node, const v1::RecognizeRequest& request) {
  ASSIGN_OR_RETURN(const cv::Mat picture, DecodeImage(request.image()));
  CueChoice cues = CueChoice::kAll;
  if (request.cues() == v1::RecognizeRequest::SHAPE) cues = CueChoice::kShape;
  if (request.cues() == v1::RecognizeRequest::TEXTURE) cues = CueChoice::kTexture;
  v1::RecognizeResponse result;
  for (const Detection& detection : RecognizePicture(picture, node.classifier(), node.profile(), *node.library(), cues))
    *result.add_detections() = ToProto(detection);
  return result;
}

}  // namespace

void AddReadCalls(Service& service, Node& node, StatusSource status) {
  service.Add<v1::ListConceptsRequest>("ListConcepts", Right::kRead, [&node](const auto& request) {
    auto page = node.Read([&](Transaction& transaction) { return ListConcepts(transaction.tables, request); });
    return page.ok() ? *page : page.status();
  });
  service.Add("GetConcept", Right::kRead, node, GetConcept);
  service.Add("ListConfusions", Right::kRead, node, GetConfusions);
  service.Add("Recognize", Right::kRead, node, Recognize);
  service.Add<v1::LocateObjectRequest>("LocateObject", Right::kRead, [&node](const auto& request) {
    auto found = node.Read([&](Transaction& transaction) { return LocateObject(transaction.tables, request.name()); });
    return found.ok() ? *found : found.status();
  });
  service.Add("ClassifyPlace", Right::kRead, node, ClassifyPlace);
  service.Add("DrawPlaceGraph", Right::kRead, node, DrawPlaceGraph);
  service.Add("ListLessons", Right::kRead, node, ListLessons);
  service.Add("FindLandmarks", Right::kRead, node, FindLandmarks);
  service.Add("GetMap", Right::kRead, node, GetMap);
  service.Add("IssueToken", Right::kEdit, node, IssueToken);
  service.Add("RevokeToken", Right::kEdit, node, RevokeToken);
  service.Add("ListModels", Right::kRead, node, ListModels);
  service.Add<v1::GetStatusRequest>("GetStatus", Right::kRead, [status](const auto&) { return status(); });
}

}  // namespace koalition
