#include "common/base/text.h"

#include "absl/strings/ascii.h"

namespace koalition {
namespace {

constexpr size_t kMaxNameBytes = 100;

// Lower case, with each run of digits padded to one width.
std::string SortKey(absl::string_view name) {
  constexpr size_t kWidth = 24;
  std::string key;
  for (size_t i = 0; i < name.size();) {
    const size_t digits = std::min(name.find_first_not_of("0123456789", i), name.size()) - i;
    if (digits == 0) {
      key += absl::ascii_tolower(name[i++]);
      continue;
    }
    key.append(kWidth - std::min(digits, kWidth), '0').append(name.data() + i, digits);
    i += digits;
  }
  return key;
}

// The length of the printable character at the start of `text`, or 0 (RFC 3629, section 4).
size_t CharacterBytes(absl::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return absl::ascii_isprint(lead) ? 1 : 0;
  const size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return 0;
  char32_t point = lead & (0x7F >> length);
  for (size_t i = 1; i < length; ++i) {
    if ((text[i] & 0xC0) != 0x80) return 0;
    point = point << 6 | (text[i] & 0x3F);
  }
  constexpr char32_t kLowest[] = {0, 0, 0xA0, 0x800, 0x10000};
  return point >= kLowest[length] && point <= 0x10FFFF && (point < 0xD800 || point > 0xDFFF) ? length : 0;
}

}  // namespace

bool NaturalLess(absl::string_view a, absl::string_view b) {
  const int order = SortKey(a).compare(SortKey(b));
  return order != 0 ? order < 0 : a < b;
}

std::string Printable(absl::string_view text) {
  std::string result;
  while (!text.empty()) {
    const size_t length = CharacterBytes(text);
    absl::StrAppend(&result, length > 0 ? text.substr(0, length) : "?");
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return result;
}

absl::Status CheckName(absl::string_view name) {
  RETURN_IF_ERROR(Require(!name.empty(), "a name cannot be empty"));
  RETURN_IF_ERROR(Require(name.size() <= kMaxNameBytes, "a name is at most ", kMaxNameBytes, " bytes"));
  RETURN_IF_ERROR(Require(Printable(name) == name, "a name must be UTF-8 with no control characters"));
  return Require(absl::StripAsciiWhitespace(name) == name, "a name cannot start or end with a space");
}

std::string Counted(size_t count, absl::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

}  // namespace koalition
