#include "common/api/json.h"

#include <google/protobuf/util/json_util.h>

#include <string>

#include "common/base/status.h"

namespace koalition {

absl::StatusOr<std::string> ToJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.always_print_primitive_fields = true;
  // A Detection's one name of two words is `concept_id`, and there its JSON name, `concept`, is wanted.
  options.preserve_proto_field_names = !message.GetTypeName().starts_with("koalition.v1.Recognize");
  std::string json;
  const auto status = google::protobuf::util::MessageToJsonString(message, &json, options);
  return status.ok() ? absl::StatusOr<std::string>(json) : absl::InternalError(status.ToString());
}

absl::Status FromJson(const std::string& json, google::protobuf::Message& message) {
  const auto status = google::protobuf::util::JsonStringToMessage(json, &message);
  return Require(status.ok(), "the body is not the JSON of a ", message.GetDescriptor()->name(), ": ",
                 std::string(status.message()));
}

}  // namespace koalition
