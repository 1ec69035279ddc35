#include "concept_server/landmark_edits.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "common/api/concept_calls.h"
#include "common/api/landmark_calls.h"
#include "common/api/pictures.h"
#include "common/base/text.h"
#include "common/knowledge/landmark_codec.h"
#include "common/vision/image_io.h"
#include "concept_server/judge.h"

namespace koalition {

namespace {

constexpr size_t kMaxViews = 500;
constexpr size_t kMaxViewsAtOnce = 32;
constexpr size_t kPromotedViews = 8;

absl::StatusOr<std::vector<Cutout>> ConceptCutouts(Node& node, const std::string& text, std::string& name) {
  v1::GetConceptRequest request;
  request.set_concept_id(text);
  ASSIGN_OR_RETURN(const v1::Concept known, GetConcept(node, request));
  if (name.empty()) name = known.name().empty() ? known.id() : known.name();
  return SomeCutouts(node, known, kPromotedViews);
}

absl::StatusOr<std::vector<LandmarkView>> MakeViews(Node& node, const v1::AddLandmarkRequest& request,
                                                    std::string& name) {
  std::vector<LandmarkView> views;
  if (!request.concept_id().empty()) {
    ASSIGN_OR_RETURN(const std::vector<Cutout> cutouts, ConceptCutouts(node, request.concept_id(), name));
    for (const Cutout& cutout : cutouts) {
      if (absl::StatusOr<LandmarkView> view = MakeLandmarkView(cutout); view.ok()) views.push_back(*std::move(view));
    }
    RETURN_IF_ERROR(Require(!views.empty(), "the concept's views are all too small or too blank"));
  }
  const v1::Box& box = request.box();
  for (int i = 0; i < request.images_size(); ++i) {
    const absl::Status status = [&] {
      ASSIGN_OR_RETURN(const cv::Mat picture, DecodeImage(request.images(i)));
      ASSIGN_OR_RETURN(const Cutout cutout,
                       CutOutLandmark(picture, request.has_box() ? std::optional(cv::Rect(box.x(), box.y(), box.width(),
                                                                                          box.height()))
                                                                 : std::nullopt));
      ASSIGN_OR_RETURN(views.emplace_back(), MakeLandmarkView(cutout));
      return absl::OkStatus();
    }();
    RETURN_IF_ERROR(About(absl::StrCat("image ", i + 1), status));
  }
  return views;
}

// The other landmarks that the new pictures would be taken for.
std::set<std::string> Twins(Node& node, const std::vector<LandmarkView>& views, const std::string& name) {
  node.models().Refresh();
  const auto landmarks = node.models().landmarks();
  std::set<std::string> twins;
  for (size_t i = 0; landmarks && i < views.size(); ++i) {
    cv::Mat framed;
    cv::copyMakeBorder(views[i].cutout.picture, framed, 12, 12, 12, 12, cv::BORDER_REPLICATE);
    for (const Sight& sight : landmarks->finder.Find(framed, LandmarkMethod::kThorough)) {
      if (sight.view->name != name) twins.insert(sight.view->name);
    }
  }
  return twins;
}

}  // namespace

absl::StatusOr<v1::AddLandmarkResponse> AddLandmark(Node& node, Publisher& publisher,
                                                    const v1::AddLandmarkRequest& request) {
  RETURN_IF_ERROR(
      Require(request.images().empty() != request.concept_id().empty() && request.images_size() <= kMaxViewsAtOnce,
              "give 1 to ", kMaxViewsAtOnce, " images, or a concept"));
  RETURN_IF_ERROR(
      Require(request.width_meters() >= 0 && request.width_meters() <= 20, "the width is in metres, and at most 20"));
  std::string name(absl::StripAsciiWhitespace(request.name()));
  ASSIGN_OR_RETURN(std::vector<LandmarkView> views, MakeViews(node, request, name));
  RETURN_IF_ERROR(CheckName(name));
  v1::AddLandmarkResponse response;
  response.set_name(name);
  for (const std::string& twin : Twins(node, views, name)) response.add_twins(twin);
  RETURN_IF_ERROR(node.Transact([&](Transaction& transaction) {
    for (LandmarkView& view : views) {
      view.name = name;
      view.width_meters = request.width_meters();
      const std::string blob = EncodeLandmark(view);
      v1::LessonBody body;
      body.set_kind(v1::LANDMARKS);
      body.set_name(name);
      body.set_lesson(ShortId(blob));
      body.set_samples(1);
      RETURN_IF_ERROR(WriteLessonPart(transaction, body, blob));
    }
    return Require(LessonParts(transaction, v1::LANDMARKS).size() <= kMaxViews, "the landmarks may have ", kMaxViews,
                   " views in all; remove some first");
  }));
  v1::TrainModelRequest training;
  training.set_kind(v1::LANDMARKS);
  ASSIGN_OR_RETURN(*response.mutable_model(), publisher.Train(training));
  return response;
}

absl::StatusOr<v1::LandmarkMap> ImportMap(Node& node, const v1::LandmarkMap& request) {
  RETURN_IF_ERROR(Require(request.edges_size() <= TopologicalMap::kMaxEdges, "a map has at most ",
                          TopologicalMap::kMaxEdges, " edges"));
  const TopologicalMap map = FromProto(request);
  RETURN_IF_ERROR(node.Transact([&](Transaction& transaction) {
    const std::vector<RecordId> old = transaction.tables.OfKind(v1::Record::VISIT);
    RETURN_IF_ERROR(Retire(transaction, {old.begin(), old.end()}));
    const std::vector<LessonPart> taught = LessonParts(transaction, v1::LANDMARKS);
    const auto write = [&](const std::string& name, const Edge* edge) {
      RETURN_IF_ERROR(
          Require(std::ranges::any_of(taught, [&](const LessonPart& part) { return part.body.name() == name; }),
                  "no landmark is called '", name, "'; add it first"));
      v1::VisitBody body;
      body.set_landmark(name);
      body.set_place(map.places.at(name));
      if (edge != nullptr) *body.mutable_edge() = ToProto(*edge);
      return transaction.journal.Write(v1::Record::VISIT, body).status();
    };
    for (const auto& [name, place] : map.places) RETURN_IF_ERROR(write(name, nullptr));
    for (const Edge& edge : map.edges) RETURN_IF_ERROR(write(edge.to, &edge));
    return absl::OkStatus();
  }));
  return GetMap(node, {});
}

absl::Status TrimVisits(Node& node) {
  constexpr int kKept = 3;
  constexpr size_t kBatch = 32;  // Each retirement is a record for good.
  return node.Transact([](Transaction& transaction) {
    const std::vector<StoredVisit> visits = StoredVisits(transaction);
    std::map<std::pair<std::string, std::string>, int> counts;
    std::set<std::string> placed;
    std::set<RecordId> old;
    for (auto visit = visits.rbegin(); visit != visits.rend(); ++visit) {
      const bool tells_place = !visit->body.place().empty() && placed.insert(visit->body.landmark()).second;
      if (++counts[std::minmax(visit->body.landmark(), visit->body.edge().from_landmark())] > kKept && !tells_place)
        old.insert(visit->id);
    }
    return old.size() < kBatch ? absl::OkStatus() : Retire(transaction, old);
  });
}

}  // namespace koalition
