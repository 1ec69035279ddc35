#pragma once

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

#define RETURN_IF_ERROR(expression)                                                        \
  do {                                                                                     \
    if (absl::Status macro_status = (expression); !macro_status.ok()) return macro_status; \
  } while (false)

#define KOALITION_JOIN_INNER(a, b) a##b
#define KOALITION_JOIN(a, b) KOALITION_JOIN_INNER(a, b)
#define KOALITION_ASSIGN_OR_RETURN(result, target, ...) \
  auto result = (__VA_ARGS__);                          \
  if (!result.ok()) return result.status();             \
  target = *std::move(result)
#define ASSIGN_OR_RETURN(target, ...) \
  KOALITION_ASSIGN_OR_RETURN(KOALITION_JOIN(macro_result_, __LINE__), target, __VA_ARGS__)

namespace koalition {

// The same status, with "subject: " before an error's message.
inline absl::Status About(absl::string_view subject, const absl::Status& status) {
  return status.ok() ? status : absl::Status(status.code(), absl::StrCat(subject, ": ", status.message()));
}

// Wraps a value, unless it is wrapped already.
template <typename T>
absl::StatusOr<T> AsStatusOr(T value) {
  return absl::StatusOr<T>(absl::in_place, std::move(value));
}
template <typename T>
absl::StatusOr<T> AsStatusOr(absl::StatusOr<T> value) {
  return value;
}

// OK if `condition` holds, and otherwise an InvalidArgument error made of `pieces`.
template <typename... Pieces>
absl::Status Require(bool condition, const Pieces&... pieces) {
  return condition ? absl::OkStatus() : absl::InvalidArgumentError(absl::StrCat(pieces...));
}

}  // namespace koalition
