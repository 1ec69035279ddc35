#pragma once

#include <functional>
#include <memory>
#include <string>

#include "common/journal/certificates.h"
#include "robot_agent/bases/base.h"

namespace koalition {

using BaseOpener = std::function<absl::StatusOr<std::unique_ptr<Base>>()>;

// `base` is koala:PORT, koala25:PORT, create:PORT, create2:PORT or grpc:HOST:PORT.
absl::StatusOr<std::unique_ptr<Base>> OpenBase(const std::string& base, const BaseOptions& options,
                                               const Credentials* credentials);

}  // namespace koalition
