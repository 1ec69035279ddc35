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

  // Every page of a list, as one.
  template <typename Response, typename Request>
  absl::StatusOr<Response> ListAll(const char* method, Request request) const {
    Response all;
    request.set_page_size(1000);
    do {
      ASSIGN_OR_RETURN(const auto page, Call<Response>(method, request));
      all.MergeFrom(page);
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    all.clear_next_page_token();
    return all;
  }

 private:
  absl::Status Call(const char* method, const google::protobuf::Message& request, google::protobuf::Message& response,
                    double timeout_seconds) const;

  std::shared_ptr<grpc::Channel> channel_;
  const char* service_;
};

}  // namespace koalition
