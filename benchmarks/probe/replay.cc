#include <unistd.h>

#include <fstream>
#include <numeric>

#include "benchmarks/probe/probes.h"
#include "common/knowledge/judging.h"
#include "common/knowledge/view_codec.h"
#include "concept_server/judge.h"
#include "testing/nodes.h"

namespace koalition {

namespace {

constexpr int kObjects = 200;
constexpr int kSides = 3;
constexpr int kRobots = 20;
constexpr int kBatch = 250;

double ResidentMegabytes() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e6;
}

Figures Measure(Node& hub, const Path& folder) {
  Figures figures = {{"memory_mb", ResidentMegabytes()}};
  for (const auto& file : std::filesystem::directory_iterator(folder))
    figures["disk_mb"] += static_cast<double>(file.file_size()) / 1e6;
  const auto slots =
      hub.Read([](Transaction& transaction) { return transaction.journal.After(0, Store::kAll); }).value();
  for (const Journal::Slot& slot : slots)
    ++figures["records"], figures["records_mb"] += static_cast<double>(slot.bytes) / 1e6;
  std::vector<double> times;
  for (int object = 0; object < 20; ++object) {
    const Views views = DecodeViews(DrawBlob(object, 10, 4)).value();
    times.push_back(Milliseconds([&] { Must(JudgeViews(hub, views, {}, nullptr).status()); }));
  }
  figures["judge_views_ms"] = Percentile(times, 50);
  return figures;
}

}  // namespace

// FOLDER COUNT...: twenty robots pass random sides of 200 objects. As agents do, they send views of a side that is new
// to the team, and repeats after that. It tells how the coordinator stands after each COUNT, and at last has a robot
// join.
void ProbeReplay(const Arguments& arguments) {
  const auto hub = OpenFolder(arguments.at(0), {"hub", v1::COORDINATOR});
  Judge judge(*hub, Budget());
  std::vector<Forger> robots;
  for (int i = 0; i < kRobots; ++i)
    Must(Receive(*hub, robots.emplace_back(OriginNamed(absl::StrCat("r", i), v1::ROBOT), i).first_record()));
  std::map<int, RecordId> sent;
  SeededRandom random(1);
  int count = 0;
  for (size_t stage = 1; stage < arguments.size(); ++stage) {
    std::vector<double> judging;
    for (; count < std::stoi(arguments[stage]); count += kBatch) {
      Must(hub->Transact([&](Transaction& transaction) {
        for (int i = 0; i < kBatch; ++i) {
          const int side = random.Below(size_t{kObjects} * kSides);
          const std::string blob = sent.contains(side) ? "" : DrawBlob(side / kSides, side % kSides * 60, 4);
          const std::string record = robots[random.Below(kRobots)].Sign(SightingRecord(blob, sent[side]));
          RETURN_IF_ERROR(transaction.journal.Receive(record));
          if (blob.empty()) continue;
          sent[side] = ParseEntry(record)->id;
          RETURN_IF_ERROR(transaction.journal.ReceiveBlob(blob));
        }
        return absl::OkStatus();
      }));
      judging.push_back(Milliseconds([&] {
                          while (judge.Step().value()) {
                          }
                        }) /
                        kBatch);
    }
    Figures figures = Measure(*hub, arguments[0]);
    figures["sightings"] = count;
    figures["judge_ms"] = std::accumulate(judging.begin(), judging.end(), 0.0) / static_cast<double>(judging.size());
    if (stage + 1 == arguments.size()) {
      const auto joiner = OpenNode({"late"});
      figures["join_seconds"] = Milliseconds([&] { Must(Sync(*joiner, *hub)); }) / 1000;
      Must(Require(Digest(*joiner) == Digest(*hub), "the new robot has other concepts"));
    }
    Print(figures);
  }
}

}  // namespace koalition
