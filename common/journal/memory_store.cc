#include "common/journal/memory_store.h"

#include "absl/strings/match.h"

namespace koalition {

absl::Status MemoryStore::Transact(const std::function<absl::Status()>& work) {
  absl::Status status = work();
  for (auto& [key, before] : std::exchange(undo_, {})) {
    if (status.ok()) break;
    rows_->erase(key);
    if (before) rows_->emplace(key, *std::move(before));
  }
  return status;
}

std::optional<std::string> MemoryStore::Get(absl::string_view key) {
  const auto row = rows_->find(std::string(key));
  return row == rows_->end() ? std::nullopt : std::optional(row->second);
}

void MemoryStore::Put(absl::string_view key, absl::string_view value) {
  undo_.emplace(key, Get(key));
  (*rows_)[std::string(key)] = std::string(value);
}

void MemoryStore::Delete(absl::string_view key) {
  if (auto row = rows_->extract(std::string(key))) undo_.emplace(key, std::move(row.mapped()));
}

std::vector<Store::Row> MemoryStore::Scan(absl::string_view prefix, absl::string_view from, size_t limit) {
  std::vector<Row> found;
  auto row = rows_->lower_bound(absl::StrCat(prefix, from));
  for (; row != rows_->end() && absl::StartsWith(row->first, prefix) && found.size() < limit; ++row) {
    found.push_back({row->first.substr(prefix.size()), row->second});
  }
  return found;
}

std::optional<Store::Row> MemoryStore::Floor(absl::string_view prefix, absl::string_view to) {
  auto row = rows_->upper_bound(absl::StrCat(prefix, to));
  if (row == rows_->begin() || !absl::StartsWith((--row)->first, prefix)) return std::nullopt;
  return Row{row->first.substr(prefix.size()), row->second};
}

}  // namespace koalition
