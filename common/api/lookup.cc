#include "common/api/lookup.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"

namespace koalition {
namespace {

constexpr size_t kMinPrefix = 4;
constexpr size_t kWholeId = 11;

}  // namespace

absl::StatusOr<RecordId> FindSighting(const Tables& tables, const std::string& text) {
  const std::string id = absl::AsciiStrToLower(text);
  const bool may_be_id = id.size() >= kMinPrefix && id.size() <= kWholeId && (id[0] == 'c' || id[0] == 's');
  const std::vector<RecordId> found = may_be_id ? tables.SightingsByShortId(id.substr(1), 2) : std::vector<RecordId>();
  if (found.empty())
    return absl::NotFoundError(absl::StrCat("nothing is called '", text, "'; see `koalition concepts list`"));
  RETURN_IF_ERROR(Require(found.size() == 1, "several ids start with '", text, "'; give more of it"));
  return found[0];
}

absl::StatusOr<v1::ConceptRow> FindConcept(const Tables& tables, const std::string& text) {
  const absl::StatusOr<RecordId> sighting = FindSighting(tables, text);
  if (!sighting.ok() || text.size() != kWholeId) {
    const std::vector<v1::ConceptRow> named = tables.ConceptsNamed(text);
    if (named.size() == 1) return named[0];
    const auto id = [](std::string* out, const v1::ConceptRow& row) { *out += ConceptId(row.sightings(0)); };
    RETURN_IF_ERROR(Require(named.empty(), named.size(), " concepts are called '", text, "'; choose one of ",
                            absl::StrJoin(named, ", ", id)));
  }
  RETURN_IF_ERROR(sighting.status());
  if (std::optional<v1::ConceptRow> row = tables.Concept(tables.RootOf(*sighting))) return *std::move(row);
  return absl::NotFoundError(absl::StrCat(SightingId(*sighting), " is in no concept yet"));
}

}  // namespace koalition
