#include "common/api/read_service.h"

#include "common/api/concept_queries.h"
#include "common/api/detections.h"
#include "common/api/lookup.h"
#include "common/api/pictures.h"
#include "common/vision/image_io.h"

namespace koalition {

grpc::Status ReadService::ListConcepts(grpc::ServerContext* context, const v1::ListConceptsRequest* request,
                                       v1::ListConceptsResponse* response) {
  return Answer(context, Right::kRead, response, [&] {
    return node_.Read([&](Transaction& transaction) { return koalition::ListConcepts(transaction.tables, *request); });
  });
}

grpc::Status ReadService::GetConcept(grpc::ServerContext* context, const v1::GetConceptRequest* request,
                                     v1::Concept* response) {
  return Answer(context, Right::kRead, response, [&]() -> absl::StatusOr<v1::Concept> {
    v1::Concept described;
    RETURN_IF_ERROR(node_.Transact([&](Transaction& transaction) {
      ASSIGN_OR_RETURN(const v1::ConceptRow row, FindConcept(transaction.tables, request->concept_id()));
      described = DescribeConcept(transaction.tables, row, true);
      return absl::OkStatus();
    }));
    if (request->contact_sheet()) described.set_contact_sheet(DrawConcept(node_, described));
    return described;
  });
}

grpc::Status ReadService::ListConfusions(grpc::ServerContext* context, const v1::ListConfusionsRequest* request,
                                         v1::ListConfusionsResponse* response) {
  return Answer(context, Right::kRead, response, [&] {
    auto confusions =
        node_.Read([](Transaction& transaction) { return koalition::ListConfusions(transaction.tables); });
    if (confusions.ok() && request->picture()) confusions->set_picture(DrawConfusions(node_, *confusions));
    return confusions;
  });
}

grpc::Status ReadService::Recognize(grpc::ServerContext* context, const v1::RecognizeRequest* request,
                                    v1::RecognizeResponse* response) {
  return Answer(context, Right::kRead, response, [&]() -> absl::StatusOr<v1::RecognizeResponse> {
    ASSIGN_OR_RETURN(const cv::Mat picture, DecodeImage(request->image()));
    CueChoice cues = CueChoice::kAll;
    if (request->cues() == v1::RecognizeRequest::SHAPE) cues = CueChoice::kShape;
    if (request->cues() == v1::RecognizeRequest::TEXTURE) cues = CueChoice::kTexture;
    v1::RecognizeResponse result;
    for (const Detection& detection :
         RecognizePicture(picture, node_.classifier(), node_.profile(), *node_.library(), cues)) {
      *result.add_detections() = ToProto(detection);
    }
    return result;
  });
}

grpc::Status ReadService::GetStatus(grpc::ServerContext* context, const v1::GetStatusRequest* /*request*/,
                                    v1::TeamStatus* response) {
  return Answer(context, Right::kRead, response, status_);
}

}  // namespace koalition
