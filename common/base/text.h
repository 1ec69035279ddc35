#pragma once

#include <string>

#include "common/base/status.h"

namespace koalition {

// The order that people expect of file names: frame2 before frame10, whatever the case.
bool NaturalLess(absl::string_view a, absl::string_view b);

// Valid UTF-8 that is safe on a terminal: control characters and broken bytes become '?'.
std::string Printable(absl::string_view text);

// Names of robots and concepts are printable UTF-8 of 1 to 100 bytes, with no space at either end.
absl::Status CheckName(absl::string_view name);

// "1 concept", "2 concepts".
std::string Counted(size_t count, absl::string_view noun);

}  // namespace koalition
