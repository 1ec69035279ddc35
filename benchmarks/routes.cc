// In each of some simulated buildings, one robot explores and maps the posters. Then others, each new and with a frame
// of reference of its own, are sent from near one poster to another that is at least two edges away.
// Usage: routes FIRST_SEED BUILDINGS ROUTES_IN_EACH

#include <deque>
#include <iostream>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "common/journal/memory_store.h"
#include "common/knowledge/visits.h"
#include "team/simulation.h"

namespace koalition {

namespace {

void Run(int first, int buildings, int routes) {
  int right = 0;
  double misses = 0;
  for (uint64_t seed = first; seed < first + buildings; ++seed) {
    const auto disk = std::make_shared<MemoryStore::Contents>();
    const auto start = [&](const char* explore) {
      auto node = Node::Open(std::make_unique<MemoryStore>(disk), {{"hub", v1::COORDINATOR}}).value();
      return Simulation::Start(
                 std::move(node),
                 {{.seed = seed, .objects = 10, .robots = 1, .posters = 14, .slip = 0.05}, explore, false})
          .value();
    };
    auto simulation = start("team");
    while (!simulation->Finished() && simulation->seconds() < 900) simulation->Step().IgnoreError();
    simulation->Flush().IgnoreError();
    const TopologicalMap map = *simulation->coordinator().Read(
        [](Transaction& transaction) { return MapOf(transaction, StoredVisits(transaction)); });
    std::cout << "seed " << seed << ": " << map.places.size() << " of 14 posters mapped, " << map.edges.size()
              << " edges" << std::endl;
    const MemoryStore::Contents mapped = *disk;

    SeededRandom random(seed);
    for (int route = 0; route < routes;) {
      const std::vector<Poster> posters = simulation->world().posters();
      const Poster& from = posters[random.Below(posters.size())];
      const Poster& to = posters[random.Below(posters.size())];
      if (map.Route(from.name, {to.name}).value_or(std::deque<Edge>()).size() < 2) continue;
      ++route;
      simulation.reset();
      *disk = mapped;
      simulation = start("");
      simulation->world().Carry(0, {from.pose.Then(kBeforeLandmark).at, random.Uniform(-kPi, kPi)});
      v1::Order order;
      order.mutable_go_to()->set_target(to.name);
      const absl::StatusOr<std::string> said = simulation->Order(0, order, 900);
      const double miss = Length(simulation->world().robots()[0].pose.at - to.pose.Then(kBeforeLandmark).at);
      if (said.ok() && miss <= 0.3) ++right, misses += miss;
      std::cout << from.name << " to " << to.name << ": " << miss << " m off after " << simulation->seconds() << " s, "
                << simulation->world().collisions() << " collisions; "
                << (said.ok() ? *said : std::string(said.status().message())) << std::endl;
    }
  }
  std::cout << right << " of " << buildings * routes << " routes ended within 0.3 m, on average " << misses / right
            << " m off\n";
}

}  // namespace

}  // namespace koalition

int main(int argc, char** argv) {
  if (argc != 4) return std::cerr << "usage: routes FIRST_SEED BUILDINGS ROUTES_IN_EACH\n", 2;
  cv::setNumThreads(0);
  koalition::Run(std::stoi(argv[1]), std::stoi(argv[2]), std::stoi(argv[3]));
}
