#pragma once

#include "common/knowledge/node.h"
#include "common/net/service.h"
#include "koalition/v1/api.pb.h"

namespace koalition {

// The call Watch of api.proto. A watcher has only a cursor, and no queue, so one that stops reading costs nothing.
Service::Feed Watch(Node& node, const v1::WatchRequest& request);

}  // namespace koalition
