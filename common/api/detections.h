#pragma once

#include "common/concepts/recognition.h"
#include "common/vision/drawing.h"
#include "koalition/v1/api.pb.h"

namespace koalition {

v1::Detection ToProto(const Detection& detection);

// The concept's name, or else its id, or else "unknown".
std::string DetectionName(const v1::Detection& detection);

Label ToLabel(const v1::Detection& detection);

}  // namespace koalition
