#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "common/journal/store.h"

namespace koalition {

// A store that several processes may share. Writing transactions take turns, so whatever they number follows the order
// of their commits. It connects again by itself, but fails for good, with FAILED_PRECONDITION, if the database has lost
// commits that this process saw. With `create`, it makes its tables if they are missing.
absl::StatusOr<std::unique_ptr<Store>> OpenPostgresStore(const std::string& url, bool create);

}  // namespace koalition
