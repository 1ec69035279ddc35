#include "benchmarks/probe/probes.h"
#include "concept_server/judge.h"
#include "testing/nodes.h"

namespace koalition {

// FOLDER: how long a coordinator takes to check, store, judge and index a robot's sighting of a new object.
void ProbeAdd(const Arguments& arguments) {
  const auto hub = OpenFolder(arguments.at(0), {"hub", v1::COORDINATOR});
  Judge judge(*hub, Budget());
  Forger robot(OriginNamed("ada", v1::ROBOT), 1);
  Must(Receive(*hub, robot.first_record()));
  const size_t before = hub->library()->concepts.size();
  std::vector<double> times;
  for (int object = 700'000; object < 700'040; ++object) {
    const std::string blob = DrawBlob(object, 0, 6);
    const std::string record = robot.Sign(SightingRecord(blob));
    times.push_back(Milliseconds([&] {
      Must(Receive(*hub, record));
      Must(hub->Transact([&](Transaction& transaction) { return transaction.journal.ReceiveBlob(blob); }));
      Must(judge.Step().status());
      hub->library();
    }));
  }
  Print({{"ms", Percentile(times, 50)}, {"new concepts of 40", hub->library()->concepts.size() - before}});
}

}  // namespace koalition
