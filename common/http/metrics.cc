#include "common/http/metrics.h"

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace koalition {

namespace {

using google::protobuf::FieldDescriptor;
using Families = std::map<std::string, std::string>;  // The lines of each name.

std::optional<double> NumberIn(const google::protobuf::Message& message, const FieldDescriptor* field) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  if (field->is_repeated() || (field->has_presence() && !reflection.HasField(message, field))) return std::nullopt;
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_UINT32:
      return reflection.GetUInt32(message, field);
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return reflection.GetDouble(message, field);
    case FieldDescriptor::CPPTYPE_FLOAT:
      return reflection.GetFloat(message, field);
    case FieldDescriptor::CPPTYPE_BOOL:
      return reflection.GetBool(message, field) ? 1 : 0;
    default:
      return std::nullopt;
  }
}

void AddNumbers(const google::protobuf::Message& message, const std::string& node, Families& families) {
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    const FieldDescriptor* field = message.GetDescriptor()->field(i);
    const std::optional<double> number = NumberIn(message, field);
    if (!number) continue;
    const std::string label =
        node.empty() ? "" : "{node=\"" + absl::StrReplaceAll(node, {{"\\", "\\\\"}, {"\"", "\\\""}}) + "\"}";
    absl::StrAppendFormat(&families[field->name()], "koalition_%s%s %.10g\n", field->name(), label, *number);
  }
}

}  // namespace

std::string Metrics(const v1::TeamStatus& team) {
  Families families;
  AddNumbers(team, "", families);
  std::set<std::string> told;  // Prometheus refuses a series that comes twice.
  for (const v1::NodeStatus& node : team.nodes()) {
    if (!told.insert(node.name()).second) continue;
    AddNumbers(node, node.name(), families);
    if (node.has_body()) AddNumbers(node.body(), node.name(), families);
  }
  std::string text;
  for (const auto& [name, lines] : families) absl::StrAppendFormat(&text, "# TYPE koalition_%s gauge\n%s", name, lines);
  return text;
}

}  // namespace koalition
