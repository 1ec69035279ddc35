#include "common/api/concept_calls.h"

#include <bit>
#include <set>

#include "common/api/concept_queries.h"
#include "common/api/detections.h"
#include "common/api/listing.h"
#include "common/api/lookup.h"
#include "common/api/pictures.h"
#include "common/knowledge/judging.h"
#include "common/vision/image_io.h"

namespace koalition {

namespace {

constexpr size_t kBatch = 64;  // Rows in one transaction.

bool HasSighting(const Listing& listing, const Tables& tables, const RecordId& id) {
  const v1::SightingRow row = tables.Sighting(id).value_or(v1::SightingRow());
  return listing.HasRobot(row.robot()) && listing.HasPlace(row.body().place()) && listing.HasTime(row.wall_millis());
}

bool HasConcept(const Listing& listing, const v1::ConceptRow& row) {
  return listing.HasName(row.name()) || listing.HasName(ConceptId(row.sightings(0)));
}

// Fills a page of things that are in order of id. `add` reads the batch after a ShortId, adds those that pass, and
// returns the batch's last ShortId, or nothing at the end. Returns the next page's token.
template <typename Item, typename Add>
absl::StatusOr<std::string> FillPage(Node& node, const Listing& listing,
                                     google::protobuf::RepeatedPtrField<Item>& items, Add add) {
  std::string after = listing.after();
  do {
    ASSIGN_OR_RETURN(after, node.Read([&](Transaction& transaction) { return add(transaction.tables, after); }));
  } while (!after.empty() && items.size() <= listing.size());
  return listing.KeepPage(items, [](const Item& item) { return item.id().substr(1); });
}

std::string PairOf(const v1::Confusion& confusion) {
  const auto [low, high] = std::minmax(confusion.concept_id(), confusion.other().concept_id());
  return low + high;
}

// Positive floats sort as their bits do.
std::string KeyOf(const v1::Confusion& confusion) {
  return EncodeNumber(~std::bit_cast<uint32_t>(confusion.other().score())) + PairOf(confusion);
}

absl::StatusOr<std::vector<v1::Confusion>> Confusions(Node& node, const Listing& listing) {
  ASSIGN_OR_RETURN(const std::vector<RecordId> ids, WaitingSightings(node, Queue::kConfused));
  std::multimap<std::string, v1::Confusion> open;
  for (size_t start = 0; start < ids.size(); start += kBatch) {
    RETURN_IF_ERROR(node.Read([&](Transaction& transaction) {
                          for (size_t i = start; i < std::min(start + kBatch, ids.size()); ++i) {
                            if (!HasSighting(listing, transaction.tables, ids[i])) continue;
                            for (const v1::Confusion& each : ConfusionsOf(transaction.tables, ids[i]))
                              open.emplace(KeyOf(each), each);
                          }
                          return true;
                        })
                        .status());
  }
  std::vector<v1::Confusion> confusions;
  std::set<std::string> pairs;
  for (auto& [key, each] : open) {
    const bool named = listing.HasName(each.name()) || listing.HasName(each.other_name()) ||
                       listing.HasName(each.concept_id()) || listing.HasName(each.other().concept_id());
    if (named && pairs.insert(PairOf(each)).second) confusions.push_back(std::move(each));
  }
  return confusions;
}

}  // namespace

absl::StatusOr<v1::ListConceptsResponse> ListConcepts(Node& node, const v1::ListConceptsRequest& request) {
  ASSIGN_OR_RETURN(const Listing listing, Listing::Of(request));
  v1::ListConceptsResponse response;
  const auto add = [&](const Tables& tables, const std::string& after) {
    const std::vector<v1::ConceptRow> rows = tables.Concepts(after, kBatch);
    const auto passes = [&](const RecordId& id) { return HasSighting(listing, tables, id); };
    for (const v1::ConceptRow& row : rows) {
      if (response.concepts_size() <= listing.size() && HasConcept(listing, row) &&
          (std::ranges::any_of(row.sightings(), passes) || std::ranges::any_of(row.repeats(), passes)))
        *response.add_concepts() = DescribeConcept(tables, row, false);
    }
    return rows.empty() ? "" : ShortId(rows.back().sightings(0));
  };
  ASSIGN_OR_RETURN(*response.mutable_next_page_token(), FillPage(node, listing, *response.mutable_concepts(), add));
  return response;
}

absl::StatusOr<v1::Concept> GetConcept(Node& node, const v1::GetConceptRequest& request) {
  ASSIGN_OR_RETURN(v1::Concept described, node.Read([&](Transaction& transaction) -> absl::StatusOr<v1::Concept> {
    ASSIGN_OR_RETURN(const v1::ConceptRow row, FindConcept(transaction.tables, request.concept_id()));
    return DescribeConcept(transaction.tables, row, true);
  }));
  if (request.thumbnail()) described.set_thumbnail(DrawThumbnail(node, described));
  if (request.contact_sheet()) described.set_contact_sheet(DrawConcept(node, described));
  if (request.silhouette()) described.set_silhouette(DrawSilhouette(node, described));
  return described;
}

absl::StatusOr<v1::ListSightingsResponse> ListSightings(Node& node, const v1::ListSightingsRequest& request) {
  ASSIGN_OR_RETURN(const Listing listing, Listing::Of(request));
  v1::ListSightingsResponse response;
  const auto add = [&](const Tables& tables, const std::string& after) {
    const std::vector<RecordId> ids = tables.Sightings(after, kBatch);
    for (const RecordId& id : ids) {
      if (response.sightings_size() > listing.size() || !HasSighting(listing, tables, id)) continue;
      const std::optional<v1::ConceptRow> row = tables.Concept(tables.RootOf(id));
      if (row && HasConcept(listing, *row)) *response.add_sightings() = DescribeSighting(tables, id);
    }
    return ids.empty() ? "" : ShortId(ids.back());
  };
  ASSIGN_OR_RETURN(*response.mutable_next_page_token(), FillPage(node, listing, *response.mutable_sightings(), add));
  return response;
}

absl::StatusOr<v1::Sighting> GetSighting(Node& node, const v1::GetSightingRequest& request) {
  return node.Read([&](Transaction& transaction) -> absl::StatusOr<v1::Sighting> {
    ASSIGN_OR_RETURN(const RecordId id, FindSighting(transaction.tables, request.sighting_id()));
    return DescribeSighting(transaction.tables, id);
  });
}

absl::StatusOr<std::vector<v1::Confusion>> OpenConfusions(Node& node) { return Confusions(node, Listing()); }

absl::StatusOr<v1::ListConfusionsResponse> ListConfusions(Node& node, const v1::ListConfusionsRequest& request) {
  ASSIGN_OR_RETURN(const Listing listing, Listing::Of(request));
  ASSIGN_OR_RETURN(const std::vector<v1::Confusion> all, Confusions(node, listing));
  v1::ListConfusionsResponse response;
  response.set_total_size(all.size());
  response.mutable_confusions()->Assign(all.begin(), all.end());
  response.set_next_page_token(listing.KeepPage(*response.mutable_confusions(), KeyOf));
  if (request.picture()) response.set_picture(DrawConfusions(node, response));
  return response;
}

absl::StatusOr<v1::Confusion> GetConfusion(Node& node, const v1::GetConfusionRequest& request) {
  ASSIGN_OR_RETURN(v1::Confusion found, node.Read([&](Transaction& transaction) -> absl::StatusOr<v1::Confusion> {
    const Tables& tables = transaction.tables;
    ASSIGN_OR_RETURN(const v1::ConceptRow first, FindConcept(tables, request.concept_id()));
    ASSIGN_OR_RETURN(const v1::ConceptRow second, FindConcept(tables, request.other_concept_id()));
    std::map<std::string, v1::Confusion> between;
    for (const auto& [own, other] : {std::pair(&first, &second), {&second, &first}}) {
      for (const RecordId& id : own->sightings()) {
        for (const v1::Confusion& each : ConfusionsOf(tables, id)) {
          if (each.other().concept_id() == ConceptId(other->sightings(0))) between.emplace(KeyOf(each), each);
        }
      }
    }
    if (between.empty()) return absl::NotFoundError("no confusion between those two is open");
    return between.begin()->second;
  }));
  found.set_matches(DrawMatches(node, found));
  return found;
}

absl::StatusOr<v1::RecognizeResponse> Recognize(Node& node, const v1::RecognizeRequest& request) {
  ASSIGN_OR_RETURN(const ReducedImage image, DecodeReduced(request.image(), kSearchedSide));
  CueChoice cues = CueChoice::kAll;
  if (request.cues() == v1::RecognizeRequest::SHAPE) cues = CueChoice::kShape;
  if (request.cues() == v1::RecognizeRequest::TEXTURE) cues = CueChoice::kTexture;
  v1::RecognizeResponse result;
  for (const Detection& detection :
       RecognizePicture(image.picture, node.classifier(), node.profile(), *node.library(), cues))
    Enlarge(*result.add_detections() = ToProto(detection), image.divisor);
  return result;
}

}  // namespace koalition
