#pragma once

#include <string>
#include <vector>

#include "common/base/status.h"

namespace koalition {

inline constexpr int kDefaultPort = 7421;

struct Address {
  std::string host;  // A name or an IP address, without brackets.
  int port = kDefaultPort;

  // HOST:PORT, [IPV6]:PORT, HOST alone for the default port, or :PORT for every interface.
  static absl::StatusOr<Address> Parse(absl::string_view text);

  // Each text may hold several, between commas or spaces.
  static absl::StatusOr<std::vector<Address>> ParseAll(const std::vector<std::string>& texts);

  std::string ToString() const;
  // It stands for whichever of the team's coordinators mDNS finds.
  bool IsAuto() const { return host == "auto"; }
  bool IsEveryInterface() const { return host == "0.0.0.0" || host == "::"; }

  // Whether it resolves to loopback addresses only.
  bool IsLoopback() const;

  // Says why a server could not listen there. gRPC does not, and takes one of two addresses as success.
  absl::Status CheckFree() const;
};

}  // namespace koalition
