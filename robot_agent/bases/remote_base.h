#pragma once

#include <memory>
#include <string>

#include "common/journal/certificates.h"
#include "koalition/v1/base.pb.h"
#include "robot_agent/bases/base.h"

namespace koalition {

inline constexpr char kBaseService[] = "koalition.v1.Base";

v1::BaseReading ToProto(const BaseReading& reading);

// A robot behind the service of base.proto. On loopback there is no TLS; elsewhere it needs `credentials`.
absl::StatusOr<std::unique_ptr<Base>> OpenRemoteBase(const std::string& address, const Credentials* credentials);

}  // namespace koalition
