#include "common/http/http_server.h"

#include <httplib.h>

#include <array>
#include <memory>
#include <string>
#include <thread>

#include "absl/strings/strip.h"
#include "common/api/json.h"
#include "common/api/tokens.h"
#include "common/base/text.h"
#include "common/base/worker.h"
#include "common/http/dashboard_files.h"
#include "common/http/metrics.h"
#include "common/http/routes.h"
#include "common/net/transport.h"
#include "google/protobuf/struct.pb.h"

namespace koalition {

namespace {

// As in Google's API guidelines, by gRPC's code.
constexpr std::array kHttpStatuses = {200, 499, 500, 400, 504, 404, 409, 403, 429,
                                      400, 409, 400, 501, 500, 503, 500, 401};

std::string ErrorJson(const absl::Status& status) {
  google::protobuf::Struct json;
  auto& error = *(*json.mutable_fields())["error"].mutable_struct_value()->mutable_fields();
  error["status"].set_string_value(absl::StatusCodeToString(status.code()));
  error["message"].set_string_value(Printable(status.message().substr(0, 2000)));
  return ToJson(json).value_or("");
}

absl::StatusOr<std::string> ReadBody(const httplib::Request& request, const httplib::ContentReader& reader,
                                     const std::atomic<bool>& stopping) {
  RETURN_IF_ERROR(Require(!request.is_multipart_form_data(), "send the file as the body itself, not as a form"));
  std::string body;
  if (!request.has_header("Content-Length") && !request.has_header("Transfer-Encoding")) return body;
  const bool whole = request.get_header_value<uint64_t>("Content-Length") <= kMaxApiMessageBytes &&
                     reader([&](const char* data, size_t size) {
                       return !stopping && body.append(data, size).size() <= kMaxApiMessageBytes;
                     });
  RETURN_IF_ERROR(Require(whole, "the body is cut short, or over 65 MiB"));
  return body;
}

}  // namespace

HttpServer::HttpServer(const Address& address, Node& node, const Service& api)
    : address_(address), local_(address.IsLoopback()), node_(node), api_(api) {}

HttpServer::~HttpServer() {
  if (!thread_.joinable()) return;
  stopping_ = true;
  server_->stop();
  thread_.join();
}

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(const Address& address, Node& node, const Service& api) {
  const Credentials* credentials = node.author().credentials.get();
  RETURN_IF_ERROR(CheckReachableSafely(address, credentials));
  RETURN_IF_ERROR(address.CheckFree());
  std::unique_ptr<HttpServer> started(new HttpServer(address, node, api));
  HttpServer& self = *started;
  if (self.local_) {
    self.server_ = std::make_unique<httplib::Server>();
  } else {
    const unsigned char* der = Unsigned(credentials->certificate_der);
    const auto certificate = Own(d2i_X509(nullptr, &der, std::ssize(credentials->certificate_der)), X509_free);
    self.server_ = std::make_unique<httplib::SSLServer>(certificate.get(), credentials->identity.key.get());
  }
  httplib::Server& server = *self.server_;
  // Its own options would let a second server share the port.
  server.set_socket_options([](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  // A refused request's body may go unread, and must not be taken for the next request.
  server.set_keep_alive_max_count(1).set_keep_alive_timeout(1).set_tcp_nodelay(true);
  server.new_task_queue = [] { return new httplib::ThreadPool(32); };
  server.set_pre_routing_handler([&self](const httplib::Request& request, httplib::Response& response) {
    // The library would answer ranges of the JSON, and spend seconds on Brotli.
    const_cast<httplib::Request&>(request).ranges.clear();
    const_cast<httplib::Request&>(request).headers.erase("Accept-Encoding");
    if (request.method == "POST" || request.method == "PUT" || request.method == "PATCH")
      return httplib::Server::HandlerResponse::Unhandled;
    self.Handle(
        request, [] { return ""; }, response);
    return httplib::Server::HandlerResponse::Handled;
  });
  const auto with_body = [&self](const httplib::Request& request, httplib::Response& response,
                                 const httplib::ContentReader& reader) {
    bool read = false;
    self.Handle(
        request, [&] { return read = true, ReadBody(request, reader, self.stopping_); }, response);
    // Closing on an unread body resets the connection, and the caller may then never see why it was refused.
    if (!read && request.has_header("Content-Length") &&
        request.get_header_value<uint64_t>("Content-Length") < (4 << 20) && !request.has_header("Content-Encoding") &&
        !request.has_header("Transfer-Encoding"))
      ReadBody(request, reader, self.stopping_).IgnoreError();
  };
  constexpr char kAnyPath[] = R"([\s\S]*)";
  server.Post(kAnyPath, with_body).Put(kAnyPath, with_body).Patch(kAnyPath, with_body);
  if (address.port == 0) self.address_.port = server.bind_to_any_port(address.host);
  if (address.port == 0 ? self.address_.port <= 0 : !server.bind_to_port(address.host, address.port))
    return absl::UnavailableError("cannot serve HTTP on " + address.ToString());
  self.thread_ = std::thread([&server] { server.listen_after_bind(); });
  WaitUntil([&] { return server.is_running(); }, 10);  // Until then it cannot be stopped.
  return started;
}

// A page elsewhere can make a browser send requests here, and can point its own name at loopback.
absl::Status HttpServer::CheckSite(const httplib::Request& request) const {
  const std::string host = request.get_header_value("Host");
  const std::string name = Address::Parse(host).value_or(Address()).host;
  if (local_ && name != "localhost" && name != "127.0.0.1" && name != "::1" && name != address_.host)
    return absl::PermissionDeniedError("the Host header must name this machine's loopback");
  if (request.has_header("Origin") && request.get_header_value("Origin") != (local_ ? "http://" : "https://") + host)
    return absl::PermissionDeniedError("pages of other origins may not call this node");
  return absl::OkStatus();
}

absl::Status HttpServer::Admit(const httplib::Request& request, Right right) const {
  const std::string site = request.get_header_value("Sec-Fetch-Site");
  if (site == "cross-site" || site == "same-site")
    return absl::PermissionDeniedError("pages of other origins may not call this node");
  if (local_) return absl::OkStatus();
  const v1::Role role =
      RoleOfToken(node_, std::string(absl::StripPrefix(request.get_header_value("Authorization"), "Bearer ")));
  if (role == v1::ROLE_UNSPECIFIED)
    return absl::UnauthenticatedError("give 'Authorization: Bearer TOKEN', from `koalition tokens issue`");
  return right == Right::kRead || role == v1::OPERATOR ? absl::OkStatus()
                                                       : absl::PermissionDeniedError("a viewer may not edit");
}

absl::Status HttpServer::Serve(const httplib::Request& request, const BodyReader& read_body,
                               httplib::Response& response) const {
  RETURN_IF_ERROR(CheckSite(request));
  for (const DashboardFile& file : kDashboardFiles) {
    if (request.path == file.path && request.method == "GET")
      return response.set_content(file.content, file.type), absl::OkStatus();
  }
  if (request.path == "/metrics") {
    RETURN_IF_ERROR(Admit(request, Right::kRead));
    ASSIGN_OR_RETURN(const std::string status, api_.Call("GetStatus", v1::GetStatusRequest()));
    return response.set_content(Metrics(Parsed<v1::TeamStatus>(status)), "text/plain; version=0.0.4; charset=utf-8"),
           absl::OkStatus();
  }
  HttpCall call{request.method, request.path, request.params,
                request.get_header_value("Content-Type").starts_with("application/json")};
  ASSIGN_OR_RETURN(const Route route, FindRoute(call));
  RETURN_IF_ERROR(Admit(request, api_.RightFor(route.method->name()).value_or(Right::kEdit)));
  ASSIGN_OR_RETURN(call.body, read_body());
  ASSIGN_OR_RETURN(const auto message, MakeRequest(route, call));
  ASSIGN_OR_RETURN(const std::string serialised, api_.Call(route.method->name(), *message));
  ASSIGN_OR_RETURN(const std::string json, ResponseJson(route, serialised));
  return response.set_content(json + '\n', "application/json"), absl::OkStatus();
}

void HttpServer::Handle(const httplib::Request& request, const BodyReader& read_body,
                        httplib::Response& response) const {
  const absl::Status status = Serve(request, read_body, response);
  response.status = kHttpStatuses.at(static_cast<int>(status.code()));
  if (!status.ok()) response.set_content(ErrorJson(status) + '\n', "application/json");
  if (absl::IsUnauthenticated(status)) response.set_header("WWW-Authenticate", "Bearer");
  response.set_header(
      "Content-Security-Policy",
      "default-src 'self'; img-src 'self' data: blob:; frame-ancestors 'none'; base-uri 'none'; form-action 'self'");
  response.set_header("X-Content-Type-Options", "nosniff");
  response.set_header("Cache-Control", "no-store");
}

}  // namespace koalition
