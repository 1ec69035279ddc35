#pragma once

#include <google/protobuf/message.h>

#include <map>
#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace koalition {

// The mapping from HTTP to the API's calls, as the `http` options of api.proto give it.

struct HttpCall {
  std::string verb;
  std::string path;
  std::multimap<std::string, std::string> query;
  bool json = false;  // Of the body.
  std::string body;
};

struct Route {
  const google::protobuf::MethodDescriptor* method = nullptr;
  std::map<std::string, std::string> path_fields;
  std::string body_field;
};

absl::StatusOr<Route> FindRoute(const HttpCall& call);
absl::StatusOr<std::unique_ptr<google::protobuf::Message>> MakeRequest(const Route& route, const HttpCall& call);
absl::StatusOr<std::string> ResponseJson(const Route& route, const std::string& serialised);

}  // namespace koalition
