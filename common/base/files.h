#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "common/base/status.h"

namespace koalition {

using Path = std::filesystem::path;

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int value = -1) : value_(value) {}
  Descriptor(Descriptor&& other) noexcept : value_(std::exchange(other.value_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(value_, other.value_);
    return *this;
  }
  ~Descriptor();

  int get() const { return value_; }

 private:
  int value_;
};

// The error in `errno`, as "subject: cause".
absl::Status SystemError(absl::string_view subject);

// Refuses a file over `max_bytes` without reading it.
absl::StatusOr<std::string> ReadFile(const Path& path, size_t max_bytes);

// The lines of a UTF-8 text file as editors save it: with any line ends, a byte order mark, or no-break spaces.
absl::StatusOr<std::vector<std::string>> ReadLines(const Path& path, size_t max_bytes);

// Replaces the file in one step: after a crash it holds all of the old content or all of the new.
absl::Status WriteFile(const Path& path, absl::string_view content, int mode = 0644);

// True also if it cannot be told, so that the next use of the path gives the real error.
bool Exists(const Path& path);

absl::Status MakeFolder(const Path& path);

// The folders directly in `folder`, in natural order, without hidden ones and the __MACOSX that zip files leave.
absl::StatusOr<std::vector<Path>> ListFolders(const Path& folder);

// Makes the folder's list of files durable.
absl::Status SyncFolder(const Path& path);

// Holds `folder` for this process until the descriptor closes or the process dies.
absl::StatusOr<Descriptor> LockFolder(const Path& folder);

// Zero if unknown.
uint64_t FreeDiskBytes(const Path& folder);

}  // namespace koalition
