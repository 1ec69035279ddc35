#include "robot_agent/camera_service.h"

#include "common/base/text.h"
#include "common/knowledge/motion_codec.h"
#include "common/vision/image_io.h"
#include "common/vision/raw_image.h"
#include "koalition/v1/camera.pb.h"

namespace koalition {

namespace {

absl::StatusOr<cv::Mat> Decode(const v1::Picture& picture, bool depth) {
  const RawImage raw{picture.encoding().substr(0, 40), picture.width(), picture.height(), picture.step(),
                     picture.data()};
  absl::StatusOr<cv::Mat> decoded = raw.encoding.empty() ? (depth ? DecodeDepth(raw.bytes) : DecodeImage(raw.bytes))
                                                         : (depth ? DecodeRawDepth(raw) : DecodeRawImage(raw));
  return decoded.ok() ? decoded : About(depth ? "depth" : "image", decoded.status());
}

absl::StatusOr<Frame> FromProto(const v1::PushFrameRequest& request) {
  Frame frame;
  ASSIGN_OR_RETURN(frame.image, Decode(request.image(), false));
  if (request.has_depth()) {
    ASSIGN_OR_RETURN(frame.depth, Decode(request.depth(), true));
  }
  if (!request.has_pose()) return frame;
  const Pose pose = koalition::FromProto(request.pose());
  RETURN_IF_ERROR(Check(ToProto(Whereabouts{request.frame(), pose})));
  frame.pose_frame = request.frame();
  frame.pose = {pose.at.x, pose.at.y, Wrapped(pose.heading)};
  return frame;
}

}  // namespace

std::unique_ptr<Service> MakeCameraService(Node& node, std::function<bool(Frame)> push) {
  auto service = std::make_unique<Service>("koalition.v1.Camera", &node);
  service->Add<v1::PushFrameRequest>("PushFrame", Right::kFeed,
                                     [push](const auto& request) -> absl::StatusOr<v1::PushFrameResponse> {
                                       ASSIGN_OR_RETURN(Frame frame, FromProto(request));
                                       if (push(std::move(frame))) return v1::PushFrameResponse();
                                       return absl::UnavailableError("the agent is stopping");
                                     });
  return service;
}

}  // namespace koalition
