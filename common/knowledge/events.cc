#include "common/knowledge/events.h"

#include "common/base/status.h"
#include "common/journal/crypto.h"
#include "common/journal/keys.h"

namespace koalition {

namespace {

constexpr char kEvent[] = "E";  // A number from 1: the kind, the time, and the subject.

}  // namespace

// The hash shows a cursor of another node, or of a copy that went another way.
std::string Events::Cursor(uint64_t number, const std::string& row) const {
  return EncodeNumber(number) + Sha256(store_.Get(keys::kJournalId).value_or("") + row).substr(0, 7);
}

void Events::Add(Kind kind, const RecordId& subject, int64_t wall_millis) {
  const uint64_t number = DecodeNumber(store_.Floor(kEvent, Store::End()).value_or(Store::Row()).key) + 1;
  store_.Put(kEvent + EncodeNumber(number), static_cast<char>(kind) + EncodeNumber(wall_millis) + subject);
  if (number > kept_) store_.Delete(kEvent + EncodeNumber(number - kept_));
}

std::string Events::Head() const {
  const Store::Row last = store_.Floor(kEvent, Store::End()).value_or(Store::Row());
  return Cursor(DecodeNumber(last.key), last.value);
}

absl::StatusOr<std::vector<Events::Event>> Events::After(const std::string& cursor, size_t limit) const {
  const uint64_t number = DecodeNumber(cursor);
  const std::optional<std::string> own = store_.Get(kEvent + EncodeNumber(number));
  const std::vector<Store::Row> rows = store_.Scan(kEvent, EncodeNumber(number + 1), limit);
  const bool follows = rows.empty() || DecodeNumber(rows[0].key) == number + 1;
  if (!follows || (!own && number > 0) || cursor != Cursor(number, own.value_or("")))
    return absl::OutOfRangeError("the cursor has expired, or is another node's; watch from now, and then list");
  std::vector<Event> events;
  for (const Store::Row& row : rows) {
    events.push_back({Cursor(DecodeNumber(row.key), row.value), static_cast<Kind>(row.value[0]),
                      static_cast<int64_t>(DecodeNumber(absl::ClippedSubstr(row.value, 1))),
                      RecordId(absl::ClippedSubstr(row.value, 9))});
  }
  return events;
}

}  // namespace koalition
