#pragma once

#include <memory>

#include "common/net/transport.h"
#include "koalition/v1/api.pb.h"

namespace koalition {

// Calls the public API, by method name, so that its users need none of gRPC's headers. Thread-safe.
class Client {
 public:
  // Fails within 4 s if nothing answers there.
  static absl::StatusOr<Client> Connect(const Address& address, const Credentials* credentials);

  explicit Client(std::shared_ptr<grpc::Channel> channel) : channel_(std::move(channel)) {}

  template <typename Response>
  absl::StatusOr<Response> Call(const char* method, const google::protobuf::Message& request) const {
    Response response;
    RETURN_IF_ERROR(Call(method, request, response));
    return response;
  }

  // Every page of ListConcepts.
  absl::StatusOr<std::vector<v1::Concept>> AllConcepts() const;

 private:
  absl::Status Call(const char* method, const google::protobuf::Message& request,
                    google::protobuf::Message& response) const;

  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace koalition
