#pragma once

#include <cmath>

#include "common/base/status.h"
#include "common/motion/whereabouts.h"
#include "koalition/v1/types.pb.h"

namespace koalition {

// Positions to and from their messages.

v1::Position ToProto(Point at);
v1::Pose ToProto(const Pose& pose);
v1::Whereabouts ToProto(const Whereabouts& whereabouts);

inline Point FromProto(const v1::Position& at) { return {at.x(), at.y()}; }
inline Pose FromProto(const v1::Pose& pose) { return {{pose.x(), pose.y()}, Radians(pose.heading_degrees())}; }
Whereabouts FromProto(const v1::Whereabouts& whereabouts);

inline bool IsSound(const Pose& pose) { return IsSound(pose.at) && std::isfinite(pose.heading); }
absl::Status Check(const v1::Whereabouts& whereabouts);

}  // namespace koalition
