#include "concept_server/edits.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "common/api/concept_queries.h"
#include "common/api/lookup.h"
#include "common/base/text.h"
#include "common/base/worker.h"
#include "common/concepts/recognition.h"
#include "common/knowledge/view_codec.h"
#include "concept_server/judge.h"

namespace koalition {
namespace {

using Ids = google::protobuf::RepeatedPtrField<RecordId>;
constexpr int kMaxTaughtImages = 32;

// Writes the edit that `make` returns. Gives the concept that then holds each of its groups.
absl::StatusOr<v1::ListConceptsResponse> Edit(Node& node,
                                              const std::function<absl::StatusOr<v1::EditBody>(Transaction&)>& make) {
  v1::ListConceptsResponse response;
  RETURN_IF_ERROR(node.Transact([&](Transaction& transaction) {
    ASSIGN_OR_RETURN(const v1::EditBody edit, make(transaction));
    RETURN_IF_ERROR(transaction.journal.Write(v1::Record::EDIT, edit).status());
    transaction.knowledge.Settle();
    for (const v1::EditBody::Group& group : edit.groups()) {
      const std::optional<v1::ConceptRow> row =
          transaction.tables.Concept(transaction.tables.RootOf(group.sightings(0)));
      if (!row) return absl::AbortedError("the concept is gone");
      *response.add_concepts() = DescribeConcept(transaction.tables, *row, true);
    }
    return absl::OkStatus();
  }));
  return response;
}

absl::StatusOr<v1::Concept> Only(const absl::StatusOr<v1::ListConceptsResponse>& response) {
  RETURN_IF_ERROR(response.status());
  return response->concepts(0);
}

absl::StatusOr<std::vector<v1::ConceptRow>> FindSeveral(const Tables& tables, const Ids& texts) {
  std::vector<v1::ConceptRow> rows;
  for (const std::string& text : texts) {
    ASSIGN_OR_RETURN(v1::ConceptRow row, FindConcept(tables, text));
    if (std::ranges::none_of(rows, [&](const v1::ConceptRow& other) { return other.sightings(0) == row.sightings(0); }))
      rows.push_back(std::move(row));
  }
  RETURN_IF_ERROR(Require(rows.size() >= 2, "give at least two concepts that are not one already"));
  return rows;
}

// What the concept's latest merge, or else its latest fusion, brought into it.
std::set<RecordId> LastJoined(const Tables& tables, const v1::ConceptRow& row) {
  const std::vector<StoredEdit> edits = tables.EditsOf(row.sightings());
  const auto inside = [&](const RecordId& id) { return tables.RootOf(id) == row.sightings(0); };
  for (auto edit = edits.rbegin(); edit != edits.rend(); ++edit) {
    if (edit->body.groups_size() != 1 || edit->body.last_merged() == 0) continue;
    const Ids& merged = edit->body.groups(0).sightings();
    std::set<RecordId> last;
    std::copy_if(merged.end() - std::min<int64_t>(edit->body.last_merged(), merged.size()), merged.end(),
                 std::inserter(last, last.end()), inside);
    if (!last.empty() && last.size() < row.sightings_size()) return last;
  }
  return {*row.sightings().rbegin()};
}

}  // namespace

absl::StatusOr<v1::Concept> UpdateConcept(Node& node, const v1::UpdateConceptRequest& request) {
  RETURN_IF_ERROR(Require(request.has_name() || request.has_ignored(), "the request changes nothing"));
  return Only(Edit(node, [&](Transaction& transaction) -> absl::StatusOr<v1::EditBody> {
    ASSIGN_OR_RETURN(const v1::ConceptRow row, FindConcept(transaction.tables, request.concept_id()));
    v1::EditBody edit;
    edit.add_groups()->add_sightings(row.sightings(0));
    if (request.has_name()) edit.set_name(std::string(absl::StripAsciiWhitespace(request.name())));
    if (request.has_ignored()) edit.set_ignored(request.ignored());
    return edit;
  }));
}

absl::StatusOr<v1::Concept> MergeConcepts(Node& node, const v1::MergeConceptsRequest& request) {
  return Only(Edit(node, [&](Transaction& transaction) -> absl::StatusOr<v1::EditBody> {
    ASSIGN_OR_RETURN(const std::vector<v1::ConceptRow> rows, FindSeveral(transaction.tables, request.concept_ids()));
    v1::EditBody edit;
    Ids& merged = *edit.add_groups()->mutable_sightings();
    for (const v1::ConceptRow& row : rows) merged.MergeFrom(row.sightings());
    edit.set_last_merged(rows.back().sightings_size());
    return edit;
  }));
}

absl::StatusOr<v1::ListConceptsResponse> SplitConcept(Node& node, const v1::SplitConceptRequest& request) {
  return Edit(node, [&](Transaction& transaction) -> absl::StatusOr<v1::EditBody> {
    const Tables& tables = transaction.tables;
    ASSIGN_OR_RETURN(const v1::ConceptRow row, FindConcept(tables, request.concept_id()));
    std::set<RecordId> leaving = request.sightings().empty() ? LastJoined(tables, row) : std::set<RecordId>();
    for (const std::string& text : request.sightings()) {
      ASSIGN_OR_RETURN(const RecordId id, FindSighting(tables, text));
      RETURN_IF_ERROR(Require(std::ranges::count(row.repeats(), id) == 0, text,
                              " is a repeat, which follows the sighting that it repeats; split that one"));
      RETURN_IF_ERROR(
          Require(std::ranges::count(row.sightings(), id) == 1, text, " is not in ", ConceptId(row.sightings(0))));
      leaving.insert(id);
    }
    RETURN_IF_ERROR(Require(leaving.size() < row.sightings_size(),
                            "a split must leave at least one sighting with views on each side"));
    v1::EditBody edit;
    edit.add_groups();
    edit.add_groups();
    for (const RecordId& id : row.sightings()) edit.mutable_groups(leaving.contains(id) ? 1 : 0)->add_sightings(id);
    return edit;
  });
}

absl::StatusOr<v1::ListConceptsResponse> SeparateConcepts(Node& node, const v1::SeparateConceptsRequest& request) {
  return Edit(node, [&](Transaction& transaction) -> absl::StatusOr<v1::EditBody> {
    ASSIGN_OR_RETURN(const std::vector<v1::ConceptRow> rows, FindSeveral(transaction.tables, request.concept_ids()));
    v1::EditBody edit;
    for (const v1::ConceptRow& row : rows) *edit.add_groups()->mutable_sightings() = row.sightings();
    return edit;
  });
}

absl::StatusOr<v1::Concept> ForgetConcept(Node& node, const v1::ForgetConceptRequest& request) {
  v1::Concept forgotten;
  RETURN_IF_ERROR(node.Transact([&](Transaction& transaction) {
    ASSIGN_OR_RETURN(const v1::ConceptRow row, FindConcept(transaction.tables, request.concept_id()));
    forgotten = DescribeConcept(transaction.tables, row, true);
    std::set<RecordId> ids(row.sightings().begin(), row.sightings().end());
    ids.insert(row.repeats().begin(), row.repeats().end());
    v1::RetirementBody retirement;
    retirement.set_forgotten(true);
    RETURN_IF_ERROR(Retire(transaction, ids, retirement));
    return SweepLitter(transaction, true);
  }));
  return forgotten;
}

absl::StatusOr<v1::Concept> TeachConcept(Node& node, const v1::TeachConceptRequest& request) {
  const std::string name(absl::StripAsciiWhitespace(request.name()));
  RETURN_IF_ERROR(CheckName(name));
  RETURN_IF_ERROR(Require(request.images_size() >= 1 && request.images_size() <= kMaxTaughtImages, "give 1 to ",
                          kMaxTaughtImages, " images"));
  Profile fine = node.profile();  // A taught picture may have to be found in clutter, by its features alone.
  fine.max_keypoints = kMaxKeypoints;
  std::vector<std::string> blobs(request.images_size());
  std::vector<absl::Status> faults(blobs.size());
  ParallelFor(blobs.size(), [&](size_t i) {
    const absl::StatusOr<Cutout> subject = SubjectOf(request.images(static_cast<int>(i)));
    faults[i] = About(absl::StrCat("image ", i + 1), subject.status());
    if (subject.ok()) blobs[i] = EncodeViews({*subject}, fine);
  });
  for (const absl::Status& fault : faults) RETURN_IF_ERROR(fault);
  return Only(Edit(node, [&](Transaction& transaction) -> absl::StatusOr<v1::EditBody> {
    v1::EditBody edit;
    edit.set_name(name);
    v1::EditBody::Group& group = *edit.add_groups();
    v1::ConceptRow existing;
    if (!transaction.tables.ConceptsNamed(name).empty()) {
      ASSIGN_OR_RETURN(existing, FindConcept(transaction.tables, name));
      group.add_sightings(existing.sightings(0));
    }
    // The operator has said what the pictures show, so they are compared with nothing.
    v1::VerdictBody verdict;
    verdict.set_kind(v1::COMPLEMENTARY);
    for (const std::string& blob : blobs) {
      const auto taught = [&](const RecordId& id) {
        return std::ranges::count(existing.sightings(), id) + std::ranges::count(group.sightings(), id) > 0;
      };
      if (std::ranges::any_of(transaction.journal.blobs().Users(Sha256(blob)), taught)) continue;
      ASSIGN_OR_RETURN(const RecordId id,
                       transaction.journal.Write(v1::Record::SIGHTING, NewSightingBody(node.profile()), "", {blob}));
      RETURN_IF_ERROR(transaction.journal.Write(v1::Record::VERDICT, verdict, id).status());
      group.add_sightings(id);
    }
    return edit;
  }));
}

absl::StatusOr<v1::RevokeCertificateResponse> RevokeCertificate(Node& node,
                                                                const v1::RevokeCertificateRequest& request) {
  RETURN_IF_ERROR(node.Transact(
      [&](Transaction& transaction) { return transaction.journal.Revoke(absl::AsciiStrToLower(request.serial())); }));
  return v1::RevokeCertificateResponse();
}

}  // namespace koalition
