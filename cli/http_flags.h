#pragma once

#include <memory>
#include <string>

#include "cli/command.h"
#include "common/http/http_server.h"

namespace koalition {

struct HttpFlags {
  void AddTo(Command& command);

  // Prints where it serves. Null if there is no address.
  absl::StatusOr<std::unique_ptr<HttpServer>> Start(const Command& command, Node& node, const Service& api) const;

  std::string address;
};

}  // namespace koalition
