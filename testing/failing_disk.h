#pragma once

#include <map>
#include <string>

namespace koalition {

// A disk in memory for SQLite, whose writes can be made to fail. There is one at a time, and it is not thread-safe.
class FailingDisk {
 public:
  enum class Fault {
    kFull,      // Writes that grow a file fail from then on.
    kIoError,   // That one operation fails.
    kPowerCut,  // It and all later ones fail, and of what was not synced only an arbitrary part is kept.
  };
  static constexpr char kVfs[] = "failing";

  FailingDisk();
  ~FailingDisk();

  // Lets `operations` more writes, syncs, truncations and deletions succeed.
  void FailAfter(int operations, Fault fault);
  bool has_failed() const { return failed_; }

  // Ends the fault. After a power cut, close the store first.
  void Repair();

 private:
  friend struct FailingVfs;
  struct File {
    std::string current;
    std::string synced;
  };

  // SQLite's code for one more operation.
  int Attempt(bool grows);

  std::map<std::string, File> files_;
  int countdown_ = -1;
  int seed_ = 0;
  Fault fault_ = Fault::kIoError;
  bool failed_ = false;
};

}  // namespace koalition
