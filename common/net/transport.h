#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "common/journal/certificates.h"
#include "common/net/address.h"

namespace grpc {
class Channel;
class Server;
class Service;
class Status;
}  // namespace grpc

// gRPC, set up for poor Wi-Fi and mutual TLS. With null credentials, both ends keep to loopback.

namespace koalition {

// Sync and Live need no more. Parsing can take many times a message's size, so larger ones are refused first.
inline constexpr int kMaxFleetMessageBytes = 256 << 10;
extern const int kMaxApiMessageBytes;

inline constexpr char kNotCoordinator[] = "only a coordinator takes edits, and that node is an agent";
inline constexpr char kApiService[] = "koalition.v1.Koalition";

// Fails for an address that may not be used without certificates, and says how to make them.
absl::Status CheckReachableSafely(const Address& address, const Credentials* credentials);

// A connection of its own. The server's certificate must be for `host`: kAnyNodeHost or kCoordinatorHost.
absl::StatusOr<std::shared_ptr<grpc::Channel>> Dial(const Address& address, const Credentials* credentials,
                                                    const char* host, int max_message_bytes);

// A gRPC server, with health checks and reflection. It cancels its calls when it goes.
class Listener {
 public:
  // With no address it serves this process alone. The services must outlive it.
  static absl::StatusOr<std::unique_ptr<Listener>> Start(const std::optional<Address>& address,
                                                         const Credentials* credentials,
                                                         const std::vector<grpc::Service*>& services);
  ~Listener();

  // With the port that the system chose, if that was 0.
  const Address& address() const { return address_; }
  std::shared_ptr<grpc::Channel> InProcessChannel();

 private:
  Listener() = default;

  Address address_;
  std::unique_ptr<grpc::Server> server_;
};

std::string MessageToSend(const absl::Status& status);
grpc::Status ToGrpc(const absl::Status& status);
absl::Status FromGrpc(const grpc::Status& status);

}  // namespace koalition
