#include "common/knowledge/judging.h"

#include <algorithm>

#include "common/concepts/spots.h"
#include "common/knowledge/motion_codec.h"
#include "common/knowledge/view_codec.h"

namespace koalition {
namespace {

v1::VerdictKind ToProto(VerdictKind kind) {
  switch (kind) {
    case VerdictKind::kCoincident:
      return v1::COINCIDENT;
    case VerdictKind::kConfusedByTexture:
      return v1::CONFUSED_BY_TEXTURE;
    case VerdictKind::kConfusedByShape:
      return v1::CONFUSED_BY_SHAPE;
    default:
      return v1::COMPLEMENTARY;
  }
}

}  // namespace

std::optional<Finding> JudgeRepeat(const Transaction& transaction, const RecordId& target) {
  Finding finding;
  const std::optional<v1::SightingRow> row = transaction.tables.Sighting(target);
  if (transaction.journal.IsRetired(target) || (row && row->blob().empty())) {
    finding.ignored = transaction.journal.IsForgotten(target);
    finding.verdict.set_wants_views(true);
    return finding;
  }
  const std::optional<v1::ConceptRow> known = row ? transaction.tables.Concept(row->root()) : std::nullopt;
  if (!known) return std::nullopt;
  finding.ignored = known->ignored();
  finding.verdict = RepeatVerdict();
  return finding;
}

absl::StatusOr<Finding> JudgeViews(Node& node, const Views& views, const v1::SightingBody& body,
                                   const std::function<std::string()>& blob) {
  ASSIGN_OR_RETURN(const std::set<std::string> others, node.Read([&](Transaction& transaction) {
    std::set<std::string> ids;
    for (const RecordId& id : body.beside()) ids.insert(ConceptId(transaction.tables.RootOf(id)));
    return ids;
  }));
  const std::shared_ptr<const Library> library = node.library();
  Judgement judgement = node.classifier().Judge(views, *library, others);
  if (body.whereabouts().has_object() && !node.profile().published_method) {
    const Whereabouts there = FromProto(body.whereabouts());
    std::vector<Cutout> cutouts;
    if (!ConceptsAt(there, *library).empty()) cutouts = DecodeCutouts(blob()).value_or(cutouts);
    judgement = WeighSpots(std::move(judgement), there, cutouts, node.classifier(), *library, others);
  }
  Finding finding{.repeats = judgement.repeats};
  finding.verdict.set_kind(ToProto(judgement.kind));
  for (const Comparison& comparison : judgement.comparisons) {
    v1::VerdictBody::Comparison& stored = *finding.verdict.add_comparisons();
    stored.set_sighting(comparison.sighting_id);
    stored.set_kind(ToProto(comparison.kind));
    stored.set_shape(static_cast<float>(comparison.shape));
    stored.set_texture(static_cast<float>(comparison.texture));
    stored.set_score(static_cast<float>(comparison.score));
    stored.set_same_spot(comparison.same_spot);
  }
  finding.ignored =
      judgement.kind == VerdictKind::kCoincident && std::ranges::any_of(library->concepts, [&](const auto& known) {
        return known->ignored && known->id == judgement.comparisons[0].concept_id;
      });
  return finding;
}

absl::StatusOr<std::optional<Finding>> JudgeStored(Node& node, const RecordId& id) {
  v1::SightingRow row;
  std::optional<Finding> finding;
  RETURN_IF_ERROR(node.Read([&](Transaction& transaction) {
                        row = transaction.tables.Sighting(id).value_or(row);
                        if (row.body().repeats_size() > 0) finding = JudgeRepeat(transaction, row.body().repeats(0));
                        return true;
                      })
                      .status());
  const std::shared_ptr<const Views> views = node.library()->load(id);
  if (views->empty()) return finding;
  return JudgeViews(node, *views, row.body(), [&] {
    return node.Read([&](Transaction& transaction) { return transaction.journal.blobs().Get(row.blob()).value_or(""); })
        .value_or("");
  });
}

absl::StatusOr<std::vector<RecordId>> WaitingSightings(Node& node, Queue queue) {
  return node.Read([queue](Transaction& transaction) { return transaction.tables.Waiting(queue); });
}

v1::VerdictBody RepeatVerdict() {
  v1::VerdictBody verdict;
  verdict.set_kind(v1::COINCIDENT);
  return verdict;
}

v1::SightingBody NewSightingBody(const Profile& profile) {
  v1::SightingBody body;
  body.set_profile(profile.name);
  body.set_feature_version(kFeatureVersion);
  return body;
}

}  // namespace koalition
