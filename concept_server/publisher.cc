#include "concept_server/publisher.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "common/api/model_calls.h"
#include "common/base/log.h"
#include "concept_server/judge.h"
#include "concept_server/place_training.h"

namespace koalition {

namespace {

constexpr double kQuietSeconds = 2;
constexpr double kMidLessonSeconds = 15;  // A robot writes a part every 10 s.
constexpr int kKeptVersions = 4;

// The landmark model is its lessons' own blobs, so adding one view sends that view.
absl::StatusOr<std::vector<std::string>> GatherViews(Node& node, const std::vector<LessonPart>& parts,
                                                     v1::ModelBody& body) {
  return node.Read([&](Transaction& transaction) {
    std::vector<std::string> blobs;
    std::set<std::string> hashes;
    for (const LessonPart& part : parts) {
      if (!part.here || !hashes.insert(part.blob).second) continue;
      body.add_names(part.body.name());
      blobs.push_back(transaction.journal.blobs().Get(part.blob).value_or(""));
    }
    return blobs;
  });
}

// A place of the model in use may lack up to half of its samples, and a landmark no view.
std::string WhyLacking(const v1::ModelBody& in_use, const std::vector<LessonPart>& parts) {
  std::map<std::string, std::array<size_t, 2>> counts;  // Missing, and here.
  for (const LessonPart& part : parts)
    counts[part.body.name()][part.here ? 1 : 0] += part.from_robot ? 0 : part.body.samples();
  for (const std::string& name : in_use.names()) {
    if (counts[name][0] > (in_use.kind() == v1::PLACES ? counts[name][1] : 0))
      return absl::StrCat("the samples of '", name,
                          "' were lost; teach them again, or delete the lessons that lack them");
  }
  return "";
}

bool HasForgottenName(const v1::ModelBody& in_use, const std::vector<LessonPart>& parts) {
  return std::ranges::any_of(in_use.names(), [&](const std::string& name) {
    return std::ranges::none_of(parts, [&](const LessonPart& part) { return part.body.name() == name; });
  });
}

}  // namespace

absl::Status Publisher::AdoptLessons() {
  return node_.Transact([](Transaction& transaction) {
    std::set<RecordId> adopted;
    for (const LessonPart& part : LessonParts(transaction, v1::PLACES)) {
      if (!part.from_robot || !part.here) continue;
      RETURN_IF_ERROR(WriteLessonPart(transaction, part.body, transaction.journal.blobs().Get(part.blob).value_or("")));
      adopted.insert(part.id);
    }
    v1::RetirementBody retirement;
    retirement.set_forgotten(true);
    return Retire(transaction, adopted, retirement);
  });
}

bool Publisher::IsMidLesson() {
  std::map<std::string, bool> open;
  for (const LessonPart& part :
       node_.Read([](Transaction& transaction) { return LessonParts(transaction, v1::PLACES); })
           .value_or(std::vector<LessonPart>()))
    open[part.body.lesson()] = part.body.more() && part.from_robot;
  return std::ranges::any_of(open, [](const auto& lesson) { return lesson.second; });
}

void Publisher::Step() {
  constexpr double kRetrySeconds = 30;
  const double now = node_.clock().Seconds();
  if (const uint64_t version = node_.teaching_version(); std::exchange(seen_version_, version) != version)
    due_seconds_ = now + (IsMidLesson() ? kMidLessonSeconds : kQuietSeconds);
  if (!due_seconds_ || now < *due_seconds_) return;
  due_seconds_.reset();
  for (const v1::ModelKind kind : {v1::LANDMARKS, v1::PLACES}) {
    const absl::Status status = Publish(kind, "", true);
    if (status.ok() || quitting_) continue;
    Log(LogLevel::kWarning, absl::StrCat("cannot train: ", status.message()));
    due_seconds_ = now + kRetrySeconds;
  }
}

absl::Status Publisher::Update(v1::ModelKind kind, const std::string& method) {
  absl::Status status = Publish(kind, method, false);
  for (int again = 0; again < 3 && absl::IsAborted(status); ++again) status = Publish(kind, method, false);
  return status;
}

absl::Status Publisher::Publish(v1::ModelKind kind, const std::string& asked_method, bool unasked) {
  const std::lock_guard lock(Of(kind).mutex);
  if (kind == v1::PLACES) RETURN_IF_ERROR(AdoptLessons());
  std::vector<LessonPart> parts;
  std::vector<StoredModel> models;
  RETURN_IF_ERROR(node_.Transact([&](Transaction& transaction) {
    parts = LessonParts(transaction, kind);
    models = StoredModels(transaction, kind);
    const auto lacks = [&](const RecordId& id) { return transaction.journal.Lacks(id); };
    const bool refilling = !models.empty() && std::ranges::any_of(models[0].body.sources(), lacks);
    return refilling ? absl::UnavailableError("the robots are still refilling the coordinator") : absl::OkStatus();
  }));

  const v1::ModelBody latest = models.empty() ? v1::ModelBody() : models[0].body;
  std::string method = asked_method;
  if (method.empty())
    method = !models.empty()                                          ? latest.method()
             : kind == v1::PLACES && node_.profile().published_method ? "phog"
                                                                      : "default";
  v1::ModelBody body;
  body.set_kind(kind);
  body.set_method(method);
  body.set_feature_version(kModelFeatureVersion);
  for (const LessonPart& part : parts) {
    if (part.here && !part.from_robot && body.sources_size() < kMaxLessonParts) body.add_sources(part.id);
  }
  const v1::ModelBody in_use = InUse(models) != nullptr ? InUse(models)->body : v1::ModelBody();
  // A name may have been forgotten while a loss held the model back.

  const bool stale = HasForgottenName(in_use, parts) && !latest.withheld().empty() && WhyLacking(in_use, parts).empty();
  const bool same = std::ranges::equal(body.sources(), latest.sources()) && !stale &&
                    (models.empty() || (method == latest.method() && latest.feature_version() == kModelFeatureVersion));
  const std::vector<RecordId> sources(body.sources().begin(), body.sources().end());
  if (same || (unasked && !stale && Of(kind).sources == sources)) return Of(kind).sources = sources, absl::OkStatus();

  const absl::StatusOr<std::vector<std::string>> blobs =
      kind == v1::PLACES ? TrainPlaceModel(node_, parts, quitting_, body) : GatherViews(node_, parts, body);
  // A method that cannot work must not become that of later training.
  if (!absl::IsInvalidArgument(blobs.status()) || (!models.empty() && method != latest.method()))
    RETURN_IF_ERROR(blobs.status());
  body.set_withheld(WhyLacking(in_use, parts));
  // Robots must stop naming what has been forgotten, even if that leaves them a worse model or none.
  if (body.withheld().empty() && !HasForgottenName(in_use, parts))
    body.set_withheld(blobs.ok() ? WhyWorse(body, in_use) : std::string(blobs.status().message()));
  const RecordId follows = models.empty() ? "" : models[0].id;
  RETURN_IF_ERROR(Write(body, blobs.value_or(std::vector<std::string>()), follows, unasked));
  Of(kind).sources = sources;
  return absl::OkStatus();
}

absl::Status Publisher::Write(v1::ModelBody body, const std::vector<std::string>& blobs,
                              const std::optional<RecordId>& follows, bool unasked) {
  RETURN_IF_ERROR(node_.Transact([&](Transaction& transaction) {
    const std::vector<StoredModel> models = StoredModels(transaction, body.kind());
    if (follows && ((unasked && !transaction.store.Leads()) || *follows != (models.empty() ? "" : models[0].id)))
      return absl::AbortedError("another coordinator has taken over, or published first");
    const bool withheld = !body.withheld().empty();
    std::set<RecordId> old;
    int kept = withheld ? 0 : 1;
    body.set_version(1);
    for (const StoredModel& model : models) {
      body.set_version(std::max(body.version(), model.body.version() + 1));
      if (!model.body.withheld().empty() || ++kept > kKeptVersions) old.insert(model.id);
    }
    RETURN_IF_ERROR(transaction.journal.Write(v1::Record::MODEL, body, "", blobs, withheld).status());
    return Retire(transaction, old);
  }));
  if (!body.withheld().empty())
    Log(LogLevel::kInfo, absl::StrCat("withheld model ", body.version(), ": ", body.withheld()));
  return absl::OkStatus();
}

absl::StatusOr<v1::Model> Publisher::Latest(v1::ModelKind kind) {
  ASSIGN_OR_RETURN(const auto models,
                   node_.Read([&](Transaction& transaction) { return StoredModels(transaction, kind); }));
  if (models.empty()) return absl::FailedPreconditionError("nothing has been taught");
  const v1::ModelBody& body = models[0].body;
  if (!body.withheld().empty())
    return absl::FailedPreconditionError(
        absl::StrCat("the lessons are kept, but model ", body.version(), " is withheld: ", body.withheld()));
  return DescribeModel(models[0], true);
}

absl::StatusOr<v1::Model> Publisher::Train(const v1::TrainModelRequest& request) {
  RETURN_IF_ERROR(CheckKind(request.kind()));
  RETURN_IF_ERROR(Require(request.method().empty() ||
                              (request.kind() == v1::PLACES && std::ranges::count(kPlaceMethods, request.method()) > 0),
                          "only places take a method: default, phog, behaviour or objects"));
  RETURN_IF_ERROR(Update(request.kind(), request.method()));
  return Latest(request.kind());
}

absl::StatusOr<v1::Model> Publisher::RollBack(const v1::RollBackModelRequest& request) {
  RETURN_IF_ERROR(CheckKind(request.kind()));
  const std::lock_guard lock(Of(request.kind()).mutex);
  v1::ModelBody body;
  std::optional<std::vector<std::string>> blobs;
  RETURN_IF_ERROR(node_.Transact([&](Transaction& transaction) {
    const std::vector<StoredModel> models = StoredModels(transaction, request.kind());
    const auto first_version = [](const StoredModel& model) {
      return model.body.restores() > 0 ? model.body.restores() : model.body.version();
    };
    const auto chosen = std::ranges::find_if(models, [&](const StoredModel& model) {
      if (request.version() > 0) return model.body.version() == request.version();
      return model.body.withheld().empty() && first_version(model) < first_version(*InUse(models));
    });
    if (chosen == models.end()) return absl::NotFoundError("no such version is kept; see `koalition models list`");
    blobs = BlobsOf(transaction, *chosen);
    RETURN_IF_ERROR(Require(blobs && (!blobs->empty() || chosen->body.withheld().empty()), "version ",
                            chosen->body.version(), " has no model here"));
    RETURN_IF_ERROR(Require(!HasForgottenName(chosen->body, LessonParts(transaction, request.kind())), "version ",
                            chosen->body.version(), " has a name that has since been erased"));
    body = chosen->body;
    body.clear_withheld();
    body.set_restores(first_version(*chosen));
    *body.mutable_sources() = models[0].body.sources();
    return absl::OkStatus();
  }));
  RETURN_IF_ERROR(Write(body, *blobs));
  return Latest(request.kind());
}

}  // namespace koalition
