#include "benchmarks/probe/probes.h"
#include "common/net/dialer.h"
#include "concept_server/coordinator.h"
#include "robot_agent/learner.h"
#include "testing/scenes.h"

namespace koalition {

namespace {

// An agent without its camera.
struct Member {
  Member(const Path& folder, const std::string& name, const Address& server)
      : node(OpenFolder(folder / name, {name})), dialer(DialSync(*node, {server}, kCoordinatorHost)) {}

  std::unique_ptr<Node> node;
  Learner learner{*node};
  Worker worker{[this] { return learner.Step() ? 0 : 1; }};
  std::shared_ptr<void> subscription = node->Subscribe([this] { worker.Wake(); });
  std::unique_ptr<Dialer> dialer;
};

}  // namespace

// FOLDER VIEWS COUNT: from the end of one robot's sighting of a new object until another robot could recognise it. They
// meet only through the coordinator, over gRPC on loopback, and all three have their data on the disk.
void ProbeLatency(const Arguments& arguments) {
  const Path folder = arguments.at(0);
  const auto hub =
      Coordinator::Start(OpenFolder(folder / "hub", {"hub", v1::COORDINATOR}), {.listen = {"127.0.0.1", 0}}).value();
  Member ada(folder, "ada", hub->address());
  Member ben(folder, "ben", hub->address());
  SleepSeconds(0.5);
  std::vector<double> times;
  for (int object = 0; object < std::stoi(arguments.at(2)); ++object) {
    const NewSighting sighting = DrawSighting(object, 0, std::stoi(arguments.at(1)));
    const auto before = ben.node->library();
    times.push_back(Milliseconds([&] {
      ada.learner.Submit(sighting);
      Must(Require(WaitUntil([&] { return ben.node->library() != before; }, 10, 0.0005), "it never came"));
    }));
    SleepSeconds(0.03);
  }
  Print({{"median_ms", Percentile(times, 50)}, {"p99_ms", Percentile(times, 99)}});
}

}  // namespace koalition
