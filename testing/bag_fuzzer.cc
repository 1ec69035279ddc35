// Reads damaged bags to their ends: an MCAP file of any bytes, or a sound one that is mutated.

#include <unistd.h>

#include <fstream>

#include "robot_agent/frame_source.h"
#include "testing/fuzzing.h"
#include "testing/sample_bag.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace koalition;
  static const std::string sample = SampleMcap();
  static const Path path = std::filesystem::temp_directory_path() / absl::StrCat("koalition-", getpid(), ".mcap");
  Choices input{{reinterpret_cast<const char*>(data), size}};
  const bool fresh = input.Below(4) == 0;
  std::ofstream(path) << (fresh ? sample.substr(0, 8) + std::string(input.rest)
                                : Mutated(Mutated(sample, input), input));
  for (const char* topic : {"", "/raw", "/small"}) {
    const auto source = OpenSource(path, kDefaultFramesPerSecond, topic);
    while (source.ok() && !std::holds_alternative<FrameSource::End>((*source)->Next())) {
    }
  }
  std::filesystem::remove(path);
  return 0;
}
