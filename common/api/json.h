#pragma once

#include <google/protobuf/message.h>

#include <string>

#include "absl/status/statusor.h"

namespace koalition {

// One line, in snake_case, with every plain field.
absl::StatusOr<std::string> ToJson(const google::protobuf::Message& message);

// An unknown field is an error.
absl::Status FromJson(const std::string& json, google::protobuf::Message& message);

}  // namespace koalition
