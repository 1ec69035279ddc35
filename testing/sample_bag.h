#pragma once

#include <string>

namespace koalition {

// An MCAP file with each kind of chunk: three red frames on /raw, a second apart, and a blue one on /small.
std::string SampleMcap();

}  // namespace koalition
