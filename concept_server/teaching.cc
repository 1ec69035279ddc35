#include "concept_server/teaching.h"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "common/api/model_calls.h"
#include "common/base/text.h"
#include "common/base/worker.h"
#include "common/knowledge/visits.h"
#include "concept_server/judge.h"

namespace koalition {

namespace {

std::vector<LessonPart> Chosen(std::vector<LessonPart> parts, const std::string& name) {
  const bool named = std::ranges::any_of(parts, [&](const LessonPart& part) { return part.body.name() == name; });
  std::erase_if(parts, [&](const LessonPart& part) { return (named ? part.body.name() : part.body.lesson()) != name; });
  return parts;
}

// A landmark that is added again may well hang elsewhere.
std::set<RecordId> VisitsOfGone(const Transaction& transaction, const std::set<RecordId>& deleted) {
  std::map<std::string, bool> stays;
  for (const LessonPart& part : LessonParts(transaction, v1::LANDMARKS))
    stays[part.body.name()] |= !deleted.contains(part.id);
  const auto gone = [&](const std::string& name) { return stays.contains(name) && !stays[name]; };
  std::set<RecordId> ids;
  for (const StoredVisit& visit : StoredVisits(transaction)) {
    if (gone(visit.body.landmark()) || gone(visit.body.edge().from_landmark())) ids.insert(visit.id);
  }
  return ids;
}

}  // namespace

absl::StatusOr<v1::Lesson> TeachPlace(Node& node, const v1::TeachPlaceRequest& request) {
  RETURN_IF_ERROR(About("the place", CheckName(request.place())));
  RETURN_IF_ERROR(About("the lesson", CheckName(request.lesson())));
  RETURN_IF_ERROR(Require(request.samples_size() >= 1 && request.samples_size() <= kMaxSamplesInPart, "give 1 to ",
                          kMaxSamplesInPart, " samples"));
  std::vector<absl::StatusOr<v1::Sample>> stored(request.samples_size());
  ParallelFor(stored.size(), [&](size_t i) {
    const absl::StatusOr<Sample> sample = FromProto(request.samples(static_cast<int>(i)));
    stored[i] = sample.ok() ? absl::StatusOr<v1::Sample>(ToProto(*sample))
                            : About(absl::StrCat("sample ", i + 1), sample.status());
  });
  v1::SamplesBlob blob;
  for (const absl::StatusOr<v1::Sample>& sample : stored) {
    ASSIGN_OR_RETURN(*blob.add_samples(), sample);
  }
  RETURN_IF_ERROR(Require(blob.ByteSizeLong() <= kMaxBlobBytes, "the samples are over 4 MiB; send them in more parts"));
  RETURN_IF_ERROR(WriteSamples(node, request.place(), request.lesson(), request.part(), blob));
  v1::Lesson lesson;
  lesson.set_id(request.lesson());
  lesson.set_name(request.place());
  lesson.set_samples(blob.samples_size());
  return lesson;
}

absl::StatusOr<v1::ListLessonsResponse> DeleteLessons(Node& node, Publisher& publisher,
                                                      const v1::DeleteLessonsRequest& request) {
  RETURN_IF_ERROR(CheckKind(request.kind()));
  std::vector<LessonPart> parts;
  RETURN_IF_ERROR(node.Transact([&](Transaction& transaction) {
    parts = Chosen(LessonParts(transaction, request.kind()), request.name());
    if (parts.empty())
      return absl::NotFoundError(absl::StrCat("no ", request.kind() == v1::PLACES ? "place" : "landmark",
                                              " or lesson is called '", request.name(), "'"));
    std::set<RecordId> ids;
    for (const LessonPart& part : parts) ids.insert(part.id);
    if (request.kind() == v1::LANDMARKS) ids.merge(VisitsOfGone(transaction, ids));
    v1::RetirementBody retirement;
    retirement.set_forgotten(true);
    return Retire(transaction, ids, retirement);
  }));
  RETURN_IF_ERROR(publisher.Update(request.kind()));
  return DescribeLessons(node, parts);
}

}  // namespace koalition
