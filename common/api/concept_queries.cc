#include "common/api/concept_queries.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "common/api/lookup.h"
#include "common/base/clock.h"
#include "common/knowledge/motion_codec.h"

namespace koalition {
namespace {

bool SawBeside(const Tables& tables, const v1::ConceptRow& row, const RecordId& other_root) {
  const auto beside = [&](const RecordId& id) {
    const v1::SightingRow sighting = tables.Sighting(id).value_or(v1::SightingRow());
    return std::ranges::any_of(sighting.body().beside(),
                               [&](const RecordId& other) { return tables.RootOf(other) == other_root; });
  };
  return std::ranges::any_of(row.sightings(), beside) || std::ranges::any_of(row.repeats(), beside);
}

// Whether a second look found the concept where it was, and unlike another that stands elsewhere.
bool LookedAgain(const Tables& tables, const v1::ConceptRow& row, const v1::ConceptRow& other) {
  const auto body = [&](const RecordId& id) { return tables.Sighting(id).value_or(v1::SightingRow()).body(); };
  const auto shows_it = [&](const RecordId& id) {
    const v1::SightingBody look = body(id);
    return std::ranges::count(row.sightings(), look.second_look_for()) > 0 &&
           std::ranges::all_of(other.sightings(), [&](const RecordId& theirs) {
             return CompareSpots(FromProto(look.whereabouts()), FromProto(body(theirs).whereabouts())) ==
                    Closeness::kElsewhere;
           });
  };
  return std::ranges::any_of(row.sightings(), shows_it) || std::ranges::any_of(row.repeats(), shows_it);
}

// Why two concepts are known to be different objects, or null.
const char* WhyApart(const Tables& tables, const RecordId& a, const RecordId& b) {
  const v1::ConceptRow first = tables.Concept(a).value_or(v1::ConceptRow());
  const v1::ConceptRow second = tables.Concept(b).value_or(v1::ConceptRow());
  for (const StoredEdit& edit : tables.EditsOf(first.sightings())) {
    for (const v1::EditBody::Group& group : edit.body.groups()) {
      const bool has_other =
          std::ranges::any_of(group.sightings(), [&](const RecordId& id) { return tables.RootOf(id) == b; });
      if (edit.body.groups_size() > 1 && has_other) return "kept apart by an operator";
    }
  }
  if (SawBeside(tables, first, b) || SawBeside(tables, second, a)) return "kept apart: seen in one frame";
  if (LookedAgain(tables, first, second) || LookedAgain(tables, second, first))
    return "kept apart: a second look, in another spot";
  return !first.name().empty() && !second.name().empty() && first.name() != second.name()
             ? "kept apart: named differently"
             : nullptr;
}

v1::Comparison DescribeComparison(const Tables& tables, const RecordId& root,
                                  const v1::VerdictBody::Comparison& stored) {
  v1::Comparison comparison;
  const RecordId other = tables.RootOf(stored.sighting());
  comparison.set_sighting(SightingId(stored.sighting()));
  if (!other.empty()) comparison.set_concept_id(ConceptId(other));
  comparison.set_kind(stored.kind());
  comparison.set_shape(stored.shape());
  comparison.set_texture(stored.texture());
  comparison.set_score(stored.score());
  const bool coincident = stored.kind() == v1::COINCIDENT;
  if (other.empty()) {
    comparison.set_outcome("that sighting is gone");
  } else if (other == root) {
    comparison.set_outcome(coincident ? (stored.same_spot() ? "seen in the same spot" : "")
                                      : "merged since, by a later sighting or an operator");
  } else if (coincident || IsConfusion(stored.kind())) {
    const char* why = WhyApart(tables, root, other);
    comparison.set_outcome(why != nullptr ? why : coincident ? "parted since" : "open");
  }
  return comparison;
}

std::string Summary(const v1::EditBody& edit) {
  std::vector<std::string> groups;
  for (const v1::EditBody::Group& group : edit.groups()) {
    groups.push_back(
        absl::StrJoin(group.sightings(), " ", [](std::string* out, const RecordId& id) { *out += SightingId(id); }));
  }
  std::vector<std::string> parts;
  if (groups.size() > 1) parts.push_back("separated " + absl::StrJoin(groups, " from "));
  if (groups.size() == 1 && edit.groups(0).sightings_size() > 1) parts.push_back("merged " + groups[0]);
  if (edit.has_name()) parts.push_back(edit.name().empty() ? "removed the name" : "named it " + edit.name());
  if (edit.has_ignored()) parts.emplace_back(edit.ignored() ? "ignored it" : "stopped ignoring it");
  return absl::StrJoin(parts, "; ");
}

}  // namespace

v1::Sighting DescribeSighting(const Tables& tables, const RecordId& id) {
  const v1::SightingRow row = tables.Sighting(id).value_or(v1::SightingRow());
  v1::Sighting sighting;
  sighting.set_id(SightingId(id));
  sighting.set_robot(row.robot());
  sighting.set_first_frame(row.body().first_frame());
  sighting.set_last_frame(row.body().last_frame());
  sighting.set_time(TimeText(row.wall_millis()));
  sighting.set_views(row.views());
  sighting.set_place(row.body().place());
  if (!row.root().empty()) sighting.set_concept_id(ConceptId(row.root()));
  if (row.body().repeats_size() > 0) sighting.set_repeats(SightingId(row.body().repeats(0)));
  if (row.body().has_whereabouts()) *sighting.mutable_whereabouts() = row.body().whereabouts();
  if (!row.body().second_look_for().empty()) sighting.set_second_look_for(SightingId(row.body().second_look_for()));
  if (const std::optional<StoredVerdict> stored = tables.Verdict(id)) {
    v1::Verdict& verdict = *sighting.mutable_verdict();
    verdict.set_kind(stored->body.kind());
    verdict.set_provisional(stored->id.empty());
    for (const auto& comparison : stored->body.comparisons())
      *verdict.add_comparisons() = DescribeComparison(tables, row.root(), comparison);
  }
  return sighting;
}

v1::Concept DescribeConcept(const Tables& tables, const v1::ConceptRow& row, bool edits) {
  v1::Concept described;
  described.set_id(ConceptId(row.sightings(0)));
  described.set_name(row.name());
  described.set_ignored(row.ignored());
  for (const RecordId& id : row.sightings()) {
    *described.add_sightings() = DescribeSighting(tables, id);
    described.set_retired_sightings(described.retired_sightings() + tables.Tally(id));
  }
  for (const RecordId& id : row.repeats()) *described.add_sightings() = DescribeSighting(tables, id);
  if (!edits) return described;
  for (const StoredEdit& stored : tables.EditsOf(row.sightings())) {
    v1::Edit& edit = *described.add_edits();
    edit.set_time(TimeText(stored.wall_millis));
    edit.set_summary(Summary(stored.body));
  }
  return described;
}

absl::StatusOr<v1::LocateObjectResponse> LocateObject(const Tables& tables, const std::string& name) {
  std::vector<v1::ConceptRow> rows = tables.ConceptsNamed(name);
  if (rows.empty()) {
    ASSIGN_OR_RETURN(rows.emplace_back(), FindConcept(tables, name));
  }
  std::multimap<int64_t, v1::Concept, std::greater<>> found;
  for (const v1::ConceptRow& row : rows) {
    std::optional<std::pair<int64_t, RecordId>> latest;
    for (const auto* ids : {&row.sightings(), &row.repeats()}) {
      for (const RecordId& id : *ids) {
        const v1::SightingRow sighting = tables.Sighting(id).value_or(v1::SightingRow());
        const bool taught = sighting.key().empty() && sighting.body().replaces().empty();
        if (!taught) latest = std::max(latest, std::optional(std::pair(sighting.wall_millis(), id)));
      }
    }
    if (!latest) continue;
    v1::Concept& known = found.emplace(latest->first, v1::Concept())->second;
    known.set_id(ConceptId(row.sightings(0)));
    known.set_name(row.name());
    *known.add_sightings() = DescribeSighting(tables, latest->second);
  }
  v1::LocateObjectResponse response;
  for (const auto& [time, known] : found) *response.add_concepts() = known;
  return response;
}

std::vector<v1::Confusion> ConfusionsOf(const Tables& tables, const RecordId& id) {
  std::vector<v1::Confusion> open;
  const std::optional<v1::ConceptRow> row = tables.Concept(tables.RootOf(id));
  if (!row || row->ignored()) return open;
  const StoredVerdict verdict = tables.Verdict(id).value_or(StoredVerdict());
  for (const auto& stored : verdict.body.comparisons()) {
    if (!IsConfusion(stored.kind())) continue;
    v1::Confusion confusion;
    *confusion.mutable_other() = DescribeComparison(tables, row->sightings(0), stored);
    const v1::ConceptRow other = tables.Concept(tables.RootOf(stored.sighting())).value_or(v1::ConceptRow());
    if (confusion.other().outcome() != "open" || other.ignored()) continue;
    confusion.set_concept_id(ConceptId(row->sightings(0)));
    confusion.set_name(row->name());
    confusion.set_sighting(SightingId(id));
    confusion.set_other_name(other.name());
    open.push_back(std::move(confusion));
  }
  return open;
}

}  // namespace koalition
