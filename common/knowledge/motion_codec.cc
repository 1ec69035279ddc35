#include "common/knowledge/motion_codec.h"

#include <cmath>
#include <optional>

#include "common/base/text.h"

namespace koalition {
namespace {

float Rounded(double value) { return static_cast<float>(std::round(value * 1000) / 1000); }

}  // namespace

v1::Position ToProto(Point at) {
  v1::Position message;
  message.set_x(Rounded(at.x));
  message.set_y(Rounded(at.y));
  return message;
}

v1::Pose ToProto(const Pose& pose) {
  v1::Pose message;
  message.set_x(Rounded(pose.at.x));
  message.set_y(Rounded(pose.at.y));
  message.set_heading_degrees(Rounded(Degrees(pose.heading)));
  return message;
}

v1::Whereabouts ToProto(const Whereabouts& whereabouts) {
  v1::Whereabouts message;
  message.set_frame(whereabouts.frame);
  *message.mutable_robot() = ToProto(whereabouts.robot);
  if (whereabouts.object) *message.mutable_object() = ToProto(*whereabouts.object);
  message.set_drift_meters(Rounded(whereabouts.drift_meters));
  message.set_run(whereabouts.run);
  return message;
}

Whereabouts FromProto(const v1::Whereabouts& message) {
  return {message.frame(), FromProto(message.robot()),
          message.has_object() ? std::optional(FromProto(message.object())) : std::nullopt, message.drift_meters(),
          message.run()};
}

absl::Status Check(const v1::Whereabouts& whereabouts) {
  RETURN_IF_ERROR(About("a frame of reference", CheckName(whereabouts.frame())));
  return Require(IsSound(FromProto(whereabouts.robot())) && IsSound(FromProto(whereabouts.object())) &&
                     whereabouts.drift_meters() >= 0 && std::isfinite(whereabouts.drift_meters()),
                 "a position is not a number, or is over 10 km from the origin");
}

}  // namespace koalition
