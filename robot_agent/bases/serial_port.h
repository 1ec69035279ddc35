#pragma once

#include <string>
#include <utility>

#include "common/base/files.h"

namespace koalition {

// A raw serial line with 8 data bits and no parity, held against other users.
class SerialPort {
 public:
  static absl::StatusOr<SerialPort> Open(const std::string& path, uint32_t baud, int stop_bits);

  absl::Status Write(absl::string_view bytes) const;

  // What has come, after waiting until something has or SystemClock reaches `deadline_seconds`. Empty if nothing did.
  absl::StatusOr<std::string> Read(double deadline_seconds) const;

  void DiscardInput() const;

  int descriptor() const { return descriptor_.get(); }
  const std::string& path() const { return path_; }

 private:
  SerialPort(std::string path, Descriptor descriptor) : path_(std::move(path)), descriptor_(std::move(descriptor)) {}

  std::string path_;
  Descriptor descriptor_;
};

}  // namespace koalition
