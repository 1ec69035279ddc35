#pragma once

#include <memory>
#include <vector>

#include "common/base/worker.h"
#include "common/journal/certificates.h"
#include "common/net/address.h"

namespace koalition {

// Finding a team's coordinators by mDNS, through this machine's avahi-daemon. An announcement names the team by its
// authority's fingerprint, which anyone can copy, so what is found is only somewhere to try a TLS handshake.

// Announces a coordinator for as long as the result lasts, whenever the daemon is running.
std::unique_ptr<Worker> AnnounceCoordinator(int port, const Credentials& credentials);

// The IPv4 addresses of those that claim to be this team's. It takes at most 1.5 s, and fails if it finds none.
absl::StatusOr<std::vector<Address>> FindCoordinators(const Credentials& credentials);

}  // namespace koalition
