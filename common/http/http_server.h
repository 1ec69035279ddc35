#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <thread>

#include "common/http/routes.h"
#include "common/knowledge/node.h"
#include "common/net/address.h"
#include "common/net/service.h"

namespace httplib {
class Server;
struct Request;
struct Response;
}  // namespace httplib

namespace koalition {

// Serves a node's API as JSON, its metrics and the dashboard. On loopback it is plain HTTP, for this machine's own
// programs and for no web page but its own. Anywhere else it needs TLS, and a token for all but the dashboard's files.
class HttpServer {
 public:
  // The node and its API must outlive it.
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(const Address& address, Node& node, const Service& api);
  ~HttpServer();

  std::string url() const { return (local_ ? "http://" : "https://") + address_.ToString(); }

 private:
  using BodyReader = std::function<absl::StatusOr<std::string>()>;

  HttpServer(const Address& address, Node& node, const Service& api);
  absl::Status CheckSite(const httplib::Request& request) const;
  absl::Status Admit(const httplib::Request& request, Right right) const;
  absl::Status Stream(const httplib::Request& request, const Route& route, const google::protobuf::Message& message,
                      httplib::Response& response) const;
  absl::Status Serve(const httplib::Request& request, const BodyReader& read_body, httplib::Response& response) const;
  void Handle(const httplib::Request& request, const BodyReader& read_body, httplib::Response& response) const;

  Address address_;
  const bool local_;
  Node& node_;
  const Service& api_;
  std::unique_ptr<httplib::Server> server_;
  const std::shared_ptr<int> stream_ticket_ = std::make_shared<int>();  // Each open stream holds a copy.
  std::thread thread_;
};

}  // namespace koalition
