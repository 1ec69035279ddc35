#pragma once

#include <memory>
#include <string>

#include "robot_agent/bases/base.h"

namespace koalition {

// K-Team's two protocols give the same letters different meanings: G reads the sonars of one, and overwrites the
// encoders of the other.
enum class KoalaModel { kSilver, kTwoPointFive };

// Asks for the version before anything else, and refuses a robot of the other model.
absl::StatusOr<std::unique_ptr<Base>> OpenKoala(KoalaModel model, const std::string& path, const BaseOptions& options);

}  // namespace koalition
