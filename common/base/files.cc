#include "common/base/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "common/base/text.h"

namespace koalition {

Descriptor::~Descriptor() {
  if (value_ >= 0) close(value_);
}

absl::Status SystemError(absl::string_view subject) { return absl::ErrnoToStatus(errno, subject); }

absl::StatusOr<std::string> ReadFile(const Path& path, size_t max_bytes) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat facts {};
  if (file.get() < 0 || fstat(file.get(), &facts) != 0) return SystemError(path.string());
  RETURN_IF_ERROR(Require(S_ISREG(facts.st_mode), path.string(), ": not a regular file"));
  RETURN_IF_ERROR(Require(facts.st_size <= max_bytes, path.string(), ": ", facts.st_size,
                          " bytes is over the limit of ", max_bytes));
  std::string content(facts.st_size, 0);
  if (read(file.get(), content.data(), content.size()) != facts.st_size) return SystemError(path.string());
  return content;
}

absl::StatusOr<std::vector<std::string>> ReadLines(const Path& path, size_t max_bytes) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path, max_bytes));
  RETURN_IF_ERROR(Require(text.find('\0') == std::string::npos, path.string(), ": save it as UTF-8 text"));
  return std::vector<std::string>(absl::StrSplit(
      absl::StrReplaceAll(text, {{"\xEF\xBB\xBF", ""}, {"\xC2\xA0", " "}, {"\r\n", "\n"}, {"\r", "\n"}}), '\n'));
}

absl::StatusOr<std::vector<Path>> ListFolders(const Path& folder) {
  std::vector<Path> folders;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error); !error && entry != end(entry);
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (std::error_code broken; entry->is_directory(broken) && name[0] != '.' && name != "__MACOSX")
      folders.push_back(entry->path());
  }
  if (error) return absl::ErrnoToStatus(error.value(), folder.string());
  std::ranges::sort(folders, [](const Path& a, const Path& b) { return NaturalLess(a.native(), b.native()); });
  return folders;
}

absl::Status WriteFile(const Path& path, absl::string_view content, int mode) {
  std::string draft = path.string() + ".XXXXXX";
  const Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (file.get() < 0) return SystemError(path.string());
  ssize_t written = 0;
  while (!content.empty() && (written = write(file.get(), content.data(), content.size())) > 0) {
    content.remove_prefix(written);
  }
  if (!content.empty() || fchmod(file.get(), mode) != 0 || fsync(file.get()) != 0 ||
      rename(draft.c_str(), path.c_str()) != 0) {
    absl::Status error = SystemError(path.string());
    unlink(draft.c_str());
    return error;
  }
  return SyncFolder(std::filesystem::absolute(path).parent_path());
}

bool Exists(const Path& path) {
  std::error_code error;
  return std::filesystem::exists(path, error) || error;
}

absl::Status MakeFolder(const Path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  return error ? absl::ErrnoToStatus(error.value(), path.string()) : absl::OkStatus();
}

absl::Status SyncFolder(const Path& path) {
  const Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  return folder.get() >= 0 && fsync(folder.get()) == 0 ? absl::OkStatus() : SystemError(path.string());
}

absl::StatusOr<Descriptor> LockFolder(const Path& folder) {
  Descriptor lock(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (lock.get() < 0) return SystemError(folder.string());
  if (flock(lock.get(), LOCK_EX | LOCK_NB) == 0) return lock;
  if (errno != EWOULDBLOCK) return SystemError(folder.string());
  return absl::FailedPreconditionError(absl::StrCat(
      "the data folder ", folder.string(), " is in use by another koalition process; to ask that one, use --server"));
}

uint64_t FreeDiskBytes(const Path& folder) {
  std::error_code error;
  const std::filesystem::space_info space = std::filesystem::space(folder, error);
  return error ? 0 : space.available;
}

}  // namespace koalition
