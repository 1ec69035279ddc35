// Damages the messages of a sync between two nodes. Both must stay whole, and neither may gain a record that the other
// did not have.

#include <algorithm>

#include "testing/fuzzing.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace koalition;
  Choices input{{reinterpret_cast<const char*>(data), size}};
  ManualClock clock;
  const auto hub = OpenNode({"hub", v1::COORDINATOR}, std::make_shared<MemoryStore::Contents>(*Sample().disk), clock);
  const auto robot = OpenNode({"ben"}, NewDisk(), clock);
  const std::set<RecordId> before = RecordIds(*hub);
  {
    Wire wire(*hub, *robot);
    std::vector<v1::SyncMessage> past;
    const auto meddle = [&](v1::SyncMessage& message) {
      past.push_back(message);
      if (input.Below(2) == 1) message = past[input.Below(past.size())];
      message = Parsed<v1::SyncMessage>(Mutated(message.SerializeAsString(), input));
      return past.size() < 200;
    };
    for (int round = 0; round < 4 && wire.Run(meddle).ok(); ++round) clock.Advance(3);
  }
  if (RecordIds(*hub) != before || !std::ranges::includes(before, RecordIds(*robot)) || !robot->Verify().ok()) abort();
  return 0;
}
