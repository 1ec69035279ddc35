#pragma once

#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "common/base/files.h"

namespace koalition {

inline constexpr size_t kMaxBagBytes = 256 << 20;  // Of one message or chunk.

struct BagMessage {
  uint64_t nanoseconds = 0;
  std::string payload;
};

// One file of a ROS 2 bag.
class BagFile {
 public:
  virtual ~BagFile() = default;

  // The type of each topic, such as sensor_msgs/msg/Image.
  virtual absl::StatusOr<std::map<std::string, std::string>> Topics() = 0;

  // Nothing at the end. An error is damage, after which it goes on if it can. Every call has the same topic.
  virtual absl::StatusOr<std::optional<BagMessage>> Next(const std::string& topic) = 0;
};

absl::StatusOr<std::unique_ptr<BagFile>> OpenMcap(const Path& path);
absl::StatusOr<std::unique_ptr<BagFile>> OpenSqliteBag(const Path& path);

// Of one zstd frame or several, into at most kMaxBagBytes.
absl::StatusOr<std::string> Unzstd(absl::string_view bytes);

// Reads little-endian numbers and counted bytes. Past the end it gives zeros and nothing, and is no longer `whole`.
class ByteReader {
 public:
  // With `aligned`, each number lies at a multiple of its size, as in CDR.
  explicit ByteReader(absl::string_view bytes, bool aligned = false) : bytes_(bytes), aligned_(aligned) {}

  absl::string_view Bytes(uint64_t count) {
    whole_ &= count <= bytes_.size() - at_;
    return whole_ ? bytes_.substr(std::exchange(at_, at_ + count), count) : "";
  }

  uint64_t Number(size_t size) {
    if (aligned_) Bytes((size - at_ % size) % size);
    const absl::string_view bytes = Bytes(size);
    return std::accumulate(bytes.rbegin(), bytes.rend(), uint64_t{0},
                           [](uint64_t sum, uint8_t byte) { return sum << 8 | byte; });
  }

  absl::string_view Counted(size_t size = 4) { return Bytes(Number(size)); }
  size_t left() const { return bytes_.size() - at_; }
  bool whole() const { return whole_; }

 private:
  absl::string_view bytes_;
  bool aligned_;
  size_t at_ = 0;
  bool whole_ = true;
};

}  // namespace koalition
