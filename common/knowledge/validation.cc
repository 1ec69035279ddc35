#include "common/knowledge/validation.h"

#include <algorithm>

#include "common/base/text.h"
#include "common/knowledge/lessons.h"
#include "common/knowledge/motion_codec.h"
#include "common/knowledge/visits.h"

namespace koalition {
namespace {

bool IsId(const RecordId& id) { return id.size() == kRecordIdBytes; }
bool IsScore(float score) { return score >= 0 && score <= 1; }  // False for NaN.

absl::Status CheckSighting(const Entry& entry, const Profile& profile) {
  v1::SightingBody body;
  RETURN_IF_ERROR(ParseMessage(entry.record.body(), body));
  RETURN_IF_ERROR(Require(body.profile() == profile.name && body.feature_version() == kFeatureVersion,
                          "a sighting's features were made with other settings than profile ", profile.name,
                          ", version ", kFeatureVersion));
  RETURN_IF_ERROR(Require(body.first_frame() <= body.last_frame(), "a sighting ends before it starts"));
  RETURN_IF_ERROR(
      Require(entry.record.blobs_size() == (body.repeats().empty() ? 1 : 0), "a sighting has either views or repeats"));
  if (!body.place().empty()) RETURN_IF_ERROR(CheckName(body.place()));
  if (body.has_whereabouts()) RETURN_IF_ERROR(Check(body.whereabouts()));
  RETURN_IF_ERROR(Require(IsSound(FromProto(body.from_landmark())), "a sighting is too far from its landmark"));
  const auto is_other = [&](const RecordId& id) { return IsId(id) && id != entry.id; };
  const auto is_earlier = [&](const RecordId& id) {
    return IsId(id) && OriginOf(id) == OriginOf(entry.id) && id < entry.id;
  };
  return Require(std::max(body.repeats_size(), body.beside_size()) <= kMaxListedSightings &&
                     std::ranges::all_of(body.repeats(), is_other) && std::ranges::all_of(body.beside(), is_earlier) &&
                     (body.replaces().empty() || is_other(body.replaces())) &&
                     (body.second_look_for().empty() || is_other(body.second_look_for())),
                 "a sighting names too many others, or a bad one");
}

absl::Status CheckVerdict(const Entry& entry) {
  v1::VerdictBody body;
  RETURN_IF_ERROR(ParseMessage(entry.record.body(), body));
  const auto is_sound = [](const v1::VerdictBody::Comparison& comparison) {
    return IsId(comparison.sighting()) && IsScore(comparison.shape()) && IsScore(comparison.texture()) &&
           IsScore(comparison.score());
  };
  return Require(IsId(entry.record.key()) && body.comparisons_size() <= kMaxListedSightings &&
                     std::ranges::all_of(body.comparisons(), is_sound),
                 "a verdict has a bad id, or a score that is not from 0 to 1");
}

absl::Status CheckEdit(const Entry& entry) {
  v1::EditBody body;
  RETURN_IF_ERROR(ParseMessage(entry.record.body(), body));
  int count = 0;
  for (const v1::EditBody::Group& group : body.groups()) {
    RETURN_IF_ERROR(Require(std::ranges::all_of(group.sightings(), IsId), "an edit has a bad id"));
    count += group.sightings_size();
  }
  RETURN_IF_ERROR(
      Require(count > 0 && count <= kMaxEditedSightings, "an edit covers 1 to ", kMaxEditedSightings, " sightings"));
  return body.name().empty() ? absl::OkStatus() : CheckName(body.name());
}

absl::Status CheckLesson(const Entry& entry) {
  v1::LessonBody body;
  RETURN_IF_ERROR(ParseMessage(entry.record.body(), body));
  for (const std::string& name : {body.name(), body.lesson(), body.teacher()}) RETURN_IF_ERROR(CheckName(name));
  const bool robot = entry.origin.role() == v1::ROBOT;
  return Require(entry.record.blobs_size() == 1 && body.samples() >= 1 && body.samples() <= kMaxSamplesInPart &&
                     (!robot || (body.kind() == v1::PLACES && body.teacher() == entry.origin.name())),
                 "a part of a lesson has one blob and 1 to ", kMaxSamplesInPart,
                 " samples, and a robot teaches only places");
}

absl::Status CheckVisit(const Entry& entry) {
  v1::VisitBody body;
  RETURN_IF_ERROR(ParseMessage(entry.record.body(), body));
  RETURN_IF_ERROR(CheckName(body.landmark()));
  if (!body.place().empty()) RETURN_IF_ERROR(CheckName(body.place()));
  if (body.has_whereabouts()) RETURN_IF_ERROR(Check(body.whereabouts()));
  if (body.has_edge()) RETURN_IF_ERROR(Check(FromProto(body.edge())));
  return Require(!body.has_edge() || body.edge().to_landmark() == body.landmark(), "a visit's edge leads elsewhere");
}

absl::Status CheckModel(const Entry& entry) {
  v1::ModelBody body;
  RETURN_IF_ERROR(ParseMessage(entry.record.body(), body));
  for (const std::string& name : body.names()) RETURN_IF_ERROR(CheckName(name));
  const auto is_sound = [&](const v1::ModelBody::Check& check) { return check.place() < body.names_size(); };
  return Require(std::ranges::all_of(body.sources(), IsId) && std::ranges::all_of(body.checks(), is_sound),
                 "a model has a bad source or check");
}

}  // namespace

absl::Status CheckBody(const Entry& entry, const Profile& profile) {
  switch (entry.record.kind()) {
    case v1::Record::SIGHTING:
      return CheckSighting(entry, profile);
    case v1::Record::VERDICT:
      return CheckVerdict(entry);
    case v1::Record::EDIT:
      return CheckEdit(entry);
    case v1::Record::LESSON:
      return CheckLesson(entry);
    case v1::Record::VISIT:
      return CheckVisit(entry);
    case v1::Record::MODEL:
      return CheckModel(entry);
    default:
      return absl::OkStatus();
  }
}

}  // namespace koalition
