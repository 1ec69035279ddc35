#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/base/status.h"

namespace koalition {

// An ordered map from bytes to bytes, with transactions. Not thread-safe.
//
// Every call but Scrub and Check happens inside Transact. A call that fails acts as if the store were empty and
// read-only from then on, and Transact returns the error; so callers need not check each one, but must cope with a
// row that should be there and is not.
class Store {
 public:
  struct Row {
    std::string key;
    std::string value;
  };
  static constexpr size_t kAll = 1 << 30;

  virtual ~Store() = default;

  // If this returns OK, all of `work`'s writes survive a power cut. Otherwise none is visible, though after a
  // restart all of them may be. A transaction that writes nothing does not touch the disk.
  virtual absl::Status Transact(const std::function<absl::Status()>& work) = 0;

  // Transact, for work that writes nothing. It holds up no other process that shares the store.
  virtual absl::Status Read(const std::function<absl::Status()>& work) { return Transact(work); }

  // For a store that several processes share: whether another may have written since the previous transaction.
  virtual bool ChangedElsewhere() const { return false; }

  // Rises whenever the store may have lost other processes' commits unseen.
  virtual uint64_t reconnections() const { return 0; }

  // Whether this process is the one that leads, which it becomes if none does. If so, the open transaction commits
  // before any other can lead, or not at all.
  virtual bool Leads() { return true; }

  virtual std::optional<std::string> Get(absl::string_view key) = 0;
  virtual bool Has(absl::string_view key) = 0;
  virtual void Put(absl::string_view key, absl::string_view value) = 0;
  virtual void Delete(absl::string_view key) = 0;

  // In order, up to `limit` rows whose keys are `prefix` and then something not below `from`. Keys come without the
  // prefix. No key has 0xFF 40 times running.
  virtual std::vector<Row> Scan(absl::string_view prefix, absl::string_view from = "", size_t limit = kAll) = 0;

  // The last row whose key is `prefix` and then something not above `to`.
  virtual std::optional<Row> Floor(absl::string_view prefix, absl::string_view to) = 0;

  // Leaves no trace of deleted rows on the disk.
  virtual absl::Status Scrub() = 0;

  // Looks for damage to the store's own structure.
  virtual absl::Status Check() = 0;

  // Above every key that starts with `prefix`.
  static std::string End(absl::string_view prefix = "") { return absl::StrCat(prefix, std::string(40, '\xFF')); }

  void DeleteAll(absl::string_view prefix) {
    for (std::vector<Row> rows; !(rows = Scan(prefix, "", 256)).empty();) {
      for (const Row& row : rows) Delete(absl::StrCat(prefix, row.key));
    }
  }
};

// Eight bytes, big-endian, so that keys sort as numbers do.
inline std::string EncodeNumber(uint64_t number) {
  std::string bytes(8, 0);
  for (int i = 7; i >= 0; --i, number >>= 8) bytes[i] = static_cast<char>(number);
  return bytes;
}

// Reads the first eight bytes; 0 if there are none.
inline uint64_t DecodeNumber(absl::string_view bytes) {
  uint64_t number = 0;
  for (const char byte : bytes.substr(0, 8)) number = number << 8 | static_cast<uint8_t>(byte);
  return number;
}

inline uint64_t GetNumber(Store& store, absl::string_view key) { return DecodeNumber(store.Get(key).value_or("")); }

}  // namespace koalition
