#include <list>

#include "benchmarks/probe/stand_in.h"
#include "common/api/client.h"
#include "common/base/worker.h"
#include "common/vision/image_io.h"

namespace koalition {

// FOLDER SERVERS ROBOTS SECONDS PICTURES: stand-ins each send a sighting every 5 s to servers that started from a copy
// of the folder. One in twenty is a new object, and the rest are repeats. Meanwhile a client recognises and lists.
void ProbeSwarm(const Arguments& arguments) {
  constexpr int kNewEvery = 20;
  const std::vector<v1::ConceptRow> known = ConceptRows(*OpenFolder(arguments.at(0), {"hub", v1::COORDINATOR}));
  const std::vector<Address> servers = Address::ParseAll({arguments.at(1)}).value();
  const int count = std::stoi(arguments.at(2));
  const int ticks = count * std::stoi(arguments.at(3));
  std::vector<std::string> blobs(ticks / 5 / kNewEvery + 1);
  ParallelFor(blobs.size(), [&](size_t i) { blobs[i] = DrawBlob(1000 * (500 + count) + i, 0, 8); });
  std::vector<std::unique_ptr<StandIn>> robots;
  for (int i = 0; i < count; ++i) robots.push_back(std::make_unique<StandIn>(servers[i % servers.size()], i));
  Must(Require(WaitUntil([&] { return std::ranges::all_of(robots, &StandIn::caught_up); }, 300),
               "they did not all join"));
  SleepSeconds(1);

  const Client client = Client::Connect(servers[0], nullptr).value();
  const std::vector<ImageFile> files = ListImages(arguments.at(4)).value();
  std::vector<double> queries;
  Worker asker([&] {
    v1::RecognizeRequest recognize;
    recognize.set_image(ReadFile(files[queries.size() / 2 % files.size()].colour, kMaxImageBytes).value());
    v1::ListConceptsRequest list;
    list.set_page_size(20);
    queries.push_back(Milliseconds([&] {
      Must(queries.size() % 2 == 0 ? client.Call<v1::RecognizeResponse>("Recognize", recognize).status()
                                   : client.Call<v1::ListConceptsResponse>("ListConcepts", list).status());
    }));
    return 0.04;
  });
  SeededRandom random(1);
  const double start = SystemClock().Seconds();
  for (int tick = 0; tick < ticks; ++tick) {
    SleepSeconds(start + 1.0 * tick / count - SystemClock().Seconds());
    robots[tick % count]->Report();
    if (const int n = tick / 5; tick % 5 == 0)
      robots[n % count]->See(n % kNewEvery == 0 ? blobs[n / kNewEvery] : "",
                             known[random.Below(known.size())].sightings(0));
  }
  const double behind = SystemClock().Seconds() - start - 1.0 * ticks / count;
  asker.Stop();
  const double waiting = client.Call<v1::TeamStatus>("GetStatus", v1::GetStatusRequest())->unjudged_sightings();
  SleepSeconds(2);
  std::vector<double> verdicts;
  for (const auto& robot : robots) std::ranges::copy(robot->VerdictMilliseconds(), std::back_inserter(verdicts));
  Print({{"sightings", verdicts.size()},
         {"behind_seconds", std::max(0.0, behind)},
         {"waiting_at_the_end", waiting},
         {"never_judged", std::ranges::count(verdicts, INFINITY)},
         {"verdict_p99_ms", std::min(1e9, Percentile(verdicts, 99))},
         {"query_median_ms", Percentile(queries, 50)},
         {"query_p99_ms", Percentile(queries, 99)}});
}

}  // namespace koalition
