#pragma once

#include <map>

#include "common/journal/store.h"

namespace koalition {

// For nodes that need not outlive the process, and for simulations.
class MemoryStore : public Store {
 public:
  using Contents = std::map<std::string, std::string>;

  // A later store on the same `contents` finds what this one committed.
  explicit MemoryStore(std::shared_ptr<Contents> contents = std::make_shared<Contents>())
      : rows_(std::move(contents)) {}

  absl::Status Transact(const std::function<absl::Status()>& work) override;
  std::optional<std::string> Get(absl::string_view key) override;
  bool Has(absl::string_view key) override { return rows_->contains(std::string(key)); }
  void Put(absl::string_view key, absl::string_view value) override;
  void Delete(absl::string_view key) override;
  std::vector<Row> Scan(absl::string_view prefix, absl::string_view from, size_t limit) override;
  std::optional<Row> Floor(absl::string_view prefix, absl::string_view to) override;
  absl::Status Scrub() override { return absl::OkStatus(); }
  absl::Status Check() override { return absl::OkStatus(); }

 protected:
  // Whether the open transaction has written anything.
  bool dirty() const { return !undo_.empty(); }

 private:
  std::shared_ptr<Contents> rows_;
  std::map<std::string, std::optional<std::string>> undo_;
};

}  // namespace koalition
