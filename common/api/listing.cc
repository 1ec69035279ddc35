#include "common/api/listing.h"

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"

namespace koalition {

namespace {

constexpr char kTokenMark = 'p';

std::string TextIn(const google::protobuf::Message& request, const char* name) {
  const google::protobuf::FieldDescriptor* field = request.GetDescriptor()->FindFieldByName(name);
  return field == nullptr ? "" : request.GetReflection()->GetString(request, field);
}

}  // namespace

absl::StatusOr<Listing> Listing::Of(const google::protobuf::Message& request) {
  Listing listing;
  listing.name_ = absl::AsciiStrToLower(TextIn(request, "name"));
  listing.robot_ = TextIn(request, "robot");
  listing.place_ = TextIn(request, "place");
  for (const auto& [name, time] : {std::pair("since", &listing.since_), {"until", &listing.until_}}) {
    const std::string text = TextIn(request, name);
    RETURN_IF_ERROR(Require(text.empty() || absl::ParseTime(absl::RFC3339_full, text, time, nullptr), name,
                            " must be a time such as 2030-01-31T09:00:00Z"));
  }
  const std::string token = TextIn(request, "page_token");
  RETURN_IF_ERROR(Require(
      token.empty() || (token[0] == kTokenMark && absl::WebSafeBase64Unescape(token.substr(1), &listing.after_)),
      "the page_token is not from an earlier response"));
  const uint32_t size =
      request.GetReflection()->GetUInt32(request, request.GetDescriptor()->FindFieldByName("page_size"));
  listing.size_ = size == 0 ? 100 : std::min(size, 1000U);
  return listing;
}

std::string Listing::Token(const std::string& key) { return kTokenMark + absl::WebSafeBase64Escape(key); }

bool Listing::HasName(absl::string_view name) const { return absl::StrContains(absl::AsciiStrToLower(name), name_); }

bool Listing::HasTime(int64_t wall_millis) const {
  return absl::FromUnixMillis(wall_millis) >= since_ && absl::FromUnixMillis(wall_millis) < until_;
}

bool Listing::HasTime(const std::string& time) const {
  absl::Time parsed;
  if (absl::ParseTime(absl::RFC3339_full, time, &parsed, nullptr)) return HasTime(absl::ToUnixMillis(parsed));
  return since_ == absl::InfinitePast() && until_ == absl::InfiniteFuture();
}

}  // namespace koalition
