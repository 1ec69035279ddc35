#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "common/base/files.h"

#define ASSERT_OK(...) ASSERT_EQ(::koalition::StatusOf(__VA_ARGS__), absl::OkStatus())
#define EXPECT_OK(...) EXPECT_EQ(::koalition::StatusOf(__VA_ARGS__), absl::OkStatus())

// The status, or the StatusOr, is an error whose message has `text` in it.
#define EXPECT_ERROR(result, text) \
  EXPECT_THAT(std::string(::koalition::StatusOf(result).message()), ::testing::HasSubstr(text))

namespace koalition {

inline absl::Status StatusOf(const absl::Status& status) { return status; }

template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// A new folder that goes with its content.
class Scratch {
 public:
  Scratch() {
    std::string name = std::filesystem::temp_directory_path() / "koalition-XXXXXX";
    path_ = mkdtemp(name.data());
  }
  Scratch(const Scratch&) = delete;
  ~Scratch() { std::filesystem::remove_all(path_); }

  const Path& path() const { return path_; }
  Path operator/(const Path& name) const { return path_ / name; }

 private:
  Path path_;
};

}  // namespace koalition
