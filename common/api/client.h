#pragma once

#include <memory>

#include "common/net/transport.h"
#include "koalition/v1/api.pb.h"

namespace koalition {

// Calls the public API, by method name, so that its users need none of gRPC's headers. Thread-safe.
class Client {
 public:
  // Fails within 4 s if nothing answers there.
  static absl::StatusOr<Client> Connect(const Address& address, const Credentials* credentials,
                                        const char* service = kApiService);

  explicit Client(std::shared_ptr<grpc::Channel> channel, const char* service = kApiService)
      : channel_(std::move(channel)), service_(service) {}

  template <typename Response>
  absl::StatusOr<Response> Call(const char* method, const google::protobuf::Message& request,
                                double timeout_seconds = 300) const {
    Response response;
    RETURN_IF_ERROR(Call(method, request, response, timeout_seconds));
    return response;
  }

  // Every page of ListConcepts.
  absl::StatusOr<std::vector<v1::Concept>> AllConcepts() const;

 private:
  absl::Status Call(const char* method, const google::protobuf::Message& request, google::protobuf::Message& response,
                    double timeout_seconds) const;

  std::shared_ptr<grpc::Channel> channel_;
  const char* service_;
};

}  // namespace koalition
