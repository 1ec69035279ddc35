#include "common/http/routes.h"

#include <google/protobuf/text_format.h>

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "common/api/json.h"
#include "common/base/text.h"
#include "common/journal/record.h"
#include "koalition/v1/api.pb.h"

namespace koalition {

namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using Words = std::vector<std::string>;

std::unique_ptr<Message> New(const google::protobuf::Descriptor* type) {
  return std::unique_ptr<Message>(google::protobuf::MessageFactory::generated_factory()->GetPrototype(type)->New());
}

// `name` may go through messages, as in "box.width".
absl::Status SetField(Message& message, const std::string& name, const std::string& value) {
  const size_t dot = name.find('.');
  const FieldDescriptor* field = message.GetDescriptor()->FindFieldByName(name.substr(0, dot));
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  RETURN_IF_ERROR(
      Require(field != nullptr && (field->type() == FieldDescriptor::TYPE_MESSAGE) == (dot != std::string::npos),
              "there is no parameter '", name, "'"));
  if (dot != std::string::npos)
    return SetField(
        field->is_repeated() ? *reflection.AddMessage(&message, field) : *reflection.MutableMessage(&message, field),
        name.substr(dot + 1), value);
  if (field->cpp_type() != FieldDescriptor::CPPTYPE_STRING) {
    const std::string text = field->type() == FieldDescriptor::TYPE_ENUM ? absl::AsciiStrToUpper(value) : value;
    return Require(google::protobuf::TextFormat::ParseFieldValueFromString(text, field, &message), "'", value,
                   "' is no value for ", name);
  }
  RETURN_IF_ERROR(Require(field->type() == FieldDescriptor::TYPE_BYTES || Printable(value) == value, name,
                          " must be UTF-8 with no control characters"));
  field->is_repeated() ? reflection.AddString(&message, field, value) : reflection.SetString(&message, field, value);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Route> FindRoute(const HttpCall& call) {
  const google::protobuf::ServiceDescriptor& service = *v1::Concept::descriptor()->file()->service(0);
  for (int i = 0; i < service.method_count(); ++i) {
    Words rule = absl::StrSplit(service.method(i)->options().GetExtension(v1::http), ' ');
    rule.resize(3);
    Route route{.method = service.method(i), .body_field = rule[2]};
    const auto fits = [&](const std::string& wanted, const std::string& part) {
      if (wanted.starts_with('{')) route.path_fields[wanted.substr(1, wanted.size() - 2)] = part;
      return wanted.starts_with('{') || wanted == part;
    };
    // A name at the end of a path may have slashes of its own.
    const Words wanted = absl::StrSplit(rule[1], '/');
    const Words given = absl::StrSplit(call.path, absl::MaxSplits('/', static_cast<int>(wanted.size()) - 1));
    if (rule[0] == call.verb && std::ranges::equal(wanted, given, fits)) return route;
  }
  return absl::NotFoundError(absl::StrCat("there is no call ", call.verb, " ", call.path));
}

absl::StatusOr<std::unique_ptr<Message>> MakeRequest(const Route& route, const HttpCall& call) {
  std::unique_ptr<Message> request = New(route.method->input_type());
  if (!call.body.empty())
    RETURN_IF_ERROR(call.json || route.body_field.empty() ? FromJson(call.body, *request)
                                                          : SetField(*request, route.body_field, call.body));
  for (const auto& [name, value] : call.query) RETURN_IF_ERROR(SetField(*request, name, value));
  for (const auto& [name, value] : route.path_fields) RETURN_IF_ERROR(SetField(*request, name, value));
  return request;
}

absl::StatusOr<std::string> ResponseJson(const Route& route, const std::string& serialised) {
  const std::unique_ptr<Message> response = New(route.method->output_type());
  RETURN_IF_ERROR(ParseMessage(serialised, *response));
  return ToJson(*response);
}

}  // namespace koalition
