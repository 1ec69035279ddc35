#include "common/http/http_server.h"

#include <array>
#include <memory>
#include <string>
#include <thread>

#include "absl/strings/strip.h"
#include "common/api/json.h"
#include "common/api/tokens.h"
#include "common/base/text.h"
#include "common/base/worker.h"
#include "common/http/bounded_server.h"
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
  error["message"].set_string_value(MessageToSend(status));
  return ToJson(json).value_or("");
}

absl::StatusOr<std::string> ReadBody(const httplib::Request& request, const httplib::ContentReader& reader) {
  RETURN_IF_ERROR(Require(!request.is_multipart_form_data(), "send the file as the body itself, not as a form"));
  std::string body;
  if (!request.has_header("Content-Length") && !request.has_header("Transfer-Encoding")) return body;
  const bool whole =
      request.get_header_value<uint64_t>("Content-Length") <= kMaxApiMessageBytes &&
      reader([&](const char* data, size_t size) { return body.append(data, size).size() <= kMaxApiMessageBytes; });
  RETURN_IF_ERROR(Require(whole, "the body is cut short, or over 65 MiB"));
  return body;
}

}  // namespace

HttpServer::HttpServer(const Address& address, Node& node, const Service& api)
    : address_(address), local_(address.IsLoopback()), node_(node), api_(api) {}

HttpServer::~HttpServer() {
  if (!thread_.joinable()) return;
  server_->stop();
  thread_.join();
}

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(const Address& address, Node& node, const Service& api) {
  const Credentials* credentials = node.author().credentials.get();
  RETURN_IF_ERROR(CheckReachableSafely(address, credentials));
  RETURN_IF_ERROR(address.CheckFree());
  std::unique_ptr<HttpServer> started(new HttpServer(address, node, api));
  HttpServer& self = *started;
  self.server_ = std::make_unique<BoundedServer>(self.local_ ? nullptr : credentials);
  httplib::Server& server = *self.server_;
  server.set_pre_routing_handler([&self](const httplib::Request& request, httplib::Response& response) {
    if (request.method == "POST" || request.method == "PUT" || request.method == "PATCH")
      return httplib::Server::HandlerResponse::Unhandled;
    self.Handle(
        request, [] { return ""; }, response);
    return httplib::Server::HandlerResponse::Handled;
  });
  const auto with_body = [&self](const httplib::Request& request, httplib::Response& response,
                                 const httplib::ContentReader& reader) {
    self.Handle(
        request, [&] { return ReadBody(request, reader); }, response);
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

// One JSON object a line. The first is fetched before the status is sent, so that a bad request gets the right one.
absl::Status HttpServer::Stream(const httplib::Request& request, const Route& route,
                                const google::protobuf::Message& message, httplib::Response& response) const {
  if (stream_ticket_.use_count() > BoundedServer::kThreads / 2)
    return absl::ResourceExhaustedError("this port has too many watchers");
  ASSIGN_OR_RETURN(const Service::Feed feed, api_.Open(route.method->name(), message));
  ASSIGN_OR_RETURN(std::optional<std::string> first, feed());
  const auto next_line = [=, this, &request]() mutable -> absl::StatusOr<std::string> {
    ASSIGN_OR_RETURN(const std::optional<std::string> serialised, first ? std::exchange(first, std::nullopt) : feed());
    RETURN_IF_ERROR(Admit(request, Right::kRead));  // The token may have been revoked since.
    return serialised ? ResponseJson(route, *serialised) : "";
  };
  response.set_chunked_content_provider(
      "application/x-ndjson",
      [next = std::function(next_line), ticket = stream_ticket_](size_t, httplib::DataSink& sink) {
        const absl::StatusOr<std::string> json = next();
        const std::string line = json.value_or(ErrorJson(json.status())) + '\n';
        if (line.size() > 1 && !sink.write(line.data(), line.size())) return false;
        if (!json.ok()) sink.done();
        return true;
      });
  return absl::OkStatus();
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
  if (route.method->server_streaming()) return Stream(request, route, *message, response);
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
