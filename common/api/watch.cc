#include "common/api/watch.h"

#include <future>

#include "absl/strings/escaping.h"
#include "common/api/concept_queries.h"
#include "common/api/landmark_calls.h"
#include "common/api/model_calls.h"

namespace koalition {

namespace {

constexpr size_t kBatch = 64;
constexpr double kQuietSeconds = 15;

void DescribeRecord(const Transaction& transaction, const Entry& entry, v1::Event& event) {
  if (entry.record.kind() == v1::Record::MODEL) {
    const std::vector<StoredModel> models =
        StoredModels(transaction, Parsed<v1::ModelBody>(entry.record.body()).kind());
    for (const StoredModel& model : models) {
      if (model.id == entry.id) *event.mutable_model() = DescribeModel(model, &model == InUse(models));
    }
  } else if (entry.record.kind() == v1::Record::LESSON) {
    *event.mutable_lesson() = DescribeLesson(Parsed<v1::LessonBody>(entry.record.body()), entry.record.wall_millis());
  } else {
    *event.mutable_visited() = DescribeVisit(VisitIn(entry));
  }
}

v1::Event Describe(const Transaction& transaction, const Events::Event& stored) {
  v1::Event event;
  event.set_cursor(absl::WebSafeBase64Escape(stored.cursor));
  event.set_time(TimeText(stored.wall_millis));
  const Tables& tables = transaction.tables;
  if (stored.kind == Events::Kind::kJudged) {
    if (tables.Sighting(stored.subject)) *event.mutable_judged() = DescribeSighting(tables, stored.subject);
    event.mutable_judged()->set_id(SightingId(stored.subject));
  } else if (stored.kind == Events::Kind::kRecord) {
    if (const std::optional<Entry> entry = transaction.journal.Get(stored.subject))
      DescribeRecord(transaction, *entry, event);
  } else if (const std::optional<v1::ConceptRow> row = tables.Concept(stored.subject)) {
    event.mutable_changed()->set_id(ConceptId(stored.subject));
    event.mutable_changed()->set_name(row->name());
    event.mutable_changed()->set_ignored(row->ignored());
  } else {
    event.set_removed(ConceptId(stored.subject));
  }
  return event;
}

absl::StatusOr<v1::WatchResponse> EventsAfter(const Transaction& transaction, const std::string& text) {
  std::string cursor = transaction.events.Head();
  RETURN_IF_ERROR(Require(text.empty() || (absl::WebSafeBase64Unescape(text, &cursor) && cursor.size() > 8),
                          "the cursor is not from an earlier response"));
  ASSIGN_OR_RETURN(const std::vector<Events::Event> events, transaction.events.After(cursor, kBatch));
  v1::WatchResponse response;
  for (const Events::Event& event : events) *response.add_events() = Describe(transaction, event);
  response.set_cursor(absl::WebSafeBase64Escape(events.empty() ? cursor : events.back().cursor));
  return response;
}

}  // namespace

Service::Feed Watch(Node& node, const v1::WatchRequest& request) {
  return [&node, cursor = request.cursor(), due_seconds = 0.0]() mutable -> absl::StatusOr<std::optional<std::string>> {
    std::promise<void> changed;
    const std::shared_ptr<void> subscription = node.Subscribe([&changed, told = false]() mutable {
      if (!std::exchange(told, true)) changed.set_value();
    });
    ASSIGN_OR_RETURN(const v1::WatchResponse response,
                     node.Read([&](Transaction& transaction) { return EventsAfter(transaction, cursor); }));
    cursor = response.cursor();
    if (response.events().empty() && node.clock().Seconds() < due_seconds) {
      changed.get_future().wait_for(std::chrono::milliseconds(500));
      return std::nullopt;
    }
    due_seconds = node.clock().Seconds() + kQuietSeconds;
    return response.SerializeAsString();
  };
}

}  // namespace koalition
