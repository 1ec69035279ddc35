#pragma once

#include "common/concepts/recognition.h"
#include "common/vision/drawing.h"
#include "koalition/v1/api.pb.h"

namespace koalition {

v1::Detection ToProto(const Detection& detection);

// Pictures are searched at no less than this, if they have it.
inline constexpr int kSearchedSide = 1280;

// Takes a detection from a reduced picture to the whole one.
void Enlarge(v1::Detection& detection, int factor);

// The concept's name, or else its id, or else "unknown".
std::string DetectionName(const v1::Detection& detection);

Label ToLabel(const v1::Detection& detection);

}  // namespace koalition
