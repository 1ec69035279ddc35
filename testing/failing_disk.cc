#include "testing/failing_disk.h"

#include <sqlite3.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "common/base/random.h"

namespace koalition {

struct FailingVfs {
  struct Handle : sqlite3_file {
    FailingDisk::File* file;
    std::vector<std::string>* shared_memory;
  };

  static inline FailingDisk* disk = nullptr;
  static inline sqlite3_vfs vfs{};
  static inline sqlite3_io_methods methods{};

  static Handle& Of(sqlite3_file* file) { return *static_cast<Handle*>(file); }

  static int Read(sqlite3_file* file, void* out, int size, sqlite3_int64 offset) {
    const std::string& bytes = Of(file).file->current;
    std::memset(out, 0, size);
    const size_t copied = offset < bytes.size() ? bytes.copy(static_cast<char*>(out), size, offset) : 0;
    return copied == size ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
  }

  static int Write(sqlite3_file* file, const void* in, int size, sqlite3_int64 offset) {
    std::string& bytes = Of(file).file->current;
    if (const int code = disk->Attempt(offset + size > bytes.size()); code != SQLITE_OK) return code;
    bytes.resize(std::max<size_t>(bytes.size(), offset + size));
    std::memcpy(&bytes[offset], in, size);
    return SQLITE_OK;
  }

  static int Open(sqlite3_vfs* /*vfs*/, const char* name, sqlite3_file* file, int flags, int* out_flags) {
    Of(file) = {{&methods}, &disk->files_[name != nullptr ? name : "temporary"], new std::vector<std::string>};
    if (out_flags != nullptr) *out_flags = flags;
    return SQLITE_OK;
  }

  static void Install() {
    methods = {.iVersion = 2, .xRead = Read, .xWrite = Write};
    methods.xClose = [](sqlite3_file* file) { return delete Of(file).shared_memory, SQLITE_OK; };
    methods.xTruncate = [](sqlite3_file* file, sqlite3_int64 size) {
      const int code = disk->Attempt(false);
      if (code == SQLITE_OK) Of(file).file->current.resize(size);
      return code;
    };
    methods.xSync = [](sqlite3_file* file, int) {
      const int code = disk->Attempt(false);
      if (code == SQLITE_OK) Of(file).file->synced = Of(file).file->current;
      return code;
    };
    methods.xFileSize = [](sqlite3_file* file, sqlite3_int64* size) {
      return *size = std::ssize(Of(file).file->current), SQLITE_OK;
    };
    methods.xLock = methods.xUnlock = methods.xShmUnmap = [](sqlite3_file*, int) { return SQLITE_OK; };
    methods.xCheckReservedLock = [](sqlite3_file*, int* held) { return *held = 0, SQLITE_OK; };
    methods.xFileControl = [](sqlite3_file*, int, void*) { return SQLITE_NOTFOUND; };
    methods.xSectorSize = [](sqlite3_file*) { return 4096; };
    methods.xDeviceCharacteristics = [](sqlite3_file*) { return SQLITE_IOCAP_POWERSAFE_OVERWRITE; };
    methods.xShmMap = [](sqlite3_file* file, int page, int size, int, void volatile** out) {
      std::vector<std::string>& pages = *Of(file).shared_memory;
      while (pages.size() <= page) pages.emplace_back(size, 0);
      return *out = pages[page].data(), SQLITE_OK;
    };
    methods.xShmLock = [](sqlite3_file*, int, int, int) { return SQLITE_OK; };
    methods.xShmBarrier = [](sqlite3_file*) {};

    vfs = *sqlite3_vfs_find(nullptr);
    vfs.zName = FailingDisk::kVfs;
    vfs.szOsFile = sizeof(Handle);
    vfs.xOpen = Open;
    vfs.xDelete = [](sqlite3_vfs*, const char* name, int) {
      const int code = disk->Attempt(false);
      if (code == SQLITE_OK) disk->files_[name] = {};
      return code;
    };
    vfs.xAccess = [](sqlite3_vfs*, const char* name, int, int* exists) {
      return *exists = disk->files_[name].current.empty() ? 0 : 1, SQLITE_OK;
    };
    sqlite3_vfs_register(&vfs, 0);
  }
};

FailingDisk::FailingDisk() {
  FailingVfs::disk = this;
  FailingVfs::Install();
}

FailingDisk::~FailingDisk() { sqlite3_vfs_unregister(&FailingVfs::vfs); }

void FailingDisk::FailAfter(int operations, Fault fault) {
  countdown_ = seed_ = operations;
  fault_ = fault;
  failed_ = false;
}

int FailingDisk::Attempt(bool grows) {
  const bool now = countdown_ >= 0 && countdown_-- == 0;
  failed_ |= now;
  if (fault_ == Fault::kFull) return failed_ && grows ? SQLITE_FULL : SQLITE_OK;
  return now || (failed_ && fault_ == Fault::kPowerCut) ? SQLITE_IOERR : SQLITE_OK;
}

void FailingDisk::Repair() {
  constexpr size_t kSector = 512;
  SeededRandom random(seed_);
  for (auto& [name, file] : files_) {
    if (!failed_ || fault_ != Fault::kPowerCut) break;
    const double kept = random.Below(3) / 2.0;  // None, half or all of the unsynced sectors.
    for (size_t at = 0; at < file.current.size(); at += kSector) {
      if (!random.Chance(kept)) continue;
      file.synced.resize(std::max(file.synced.size(), std::min(at + kSector, file.current.size())));
      file.current.copy(&file.synced[at], kSector, at);
    }
    file.current = file.synced;
  }
  countdown_ = -1;
  failed_ = false;
}

}  // namespace koalition
