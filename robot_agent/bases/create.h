#pragma once

#include <memory>
#include <string>

#include "robot_agent/bases/base.h"

namespace koalition {

enum class CreateModel { kOne, kTwo };

// An iRobot Create, in the safe mode of its Open Interface, in which it stops by itself at a cliff.
absl::StatusOr<std::unique_ptr<Base>> OpenCreate(CreateModel model, const std::string& path,
                                                 const BaseOptions& options);

}  // namespace koalition
