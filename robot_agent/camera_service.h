#pragma once

#include "common/net/service.h"
#include "common/vision/segmenter.h"

namespace koalition {

// The service Camera of camera.proto. It gives each sound frame to `push`.
std::unique_ptr<Service> MakeCameraService(Node& node, std::function<bool(Frame)> push);

}  // namespace koalition
