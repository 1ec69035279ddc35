#include "absl/strings/str_join.h"
#include "benchmarks/probe/probes.h"
#include "common/knowledge/judging.h"
#include "common/knowledge/view_codec.h"
#include "common/vision/process.h"
#include "testing/nodes.h"
#include "testing/scenes.h"

namespace koalition {

void Print(const Figures& figures) {
  std::cout << "{\"" << absl::StrJoin(figures, ", \"", absl::PairFormatter("\": ")) << "}" << std::endl;
}

void Must(const absl::Status& status) {
  if (!status.ok()) std::cerr << status << "\n", std::abort();
}

std::unique_ptr<Node> OpenFolder(const Path& folder, Author author) {
  return Node::Open(OpenDataFolder(folder, true).value().store, {.author = std::move(author)}).value();
}

double Milliseconds(const std::function<void()>& work) {
  const double start = SystemClock().Seconds();
  work();
  return 1000 * (SystemClock().Seconds() - start);
}

double Percentile(std::vector<double> values, double percent) {
  std::ranges::sort(values);
  return values.at(static_cast<size_t>(std::ceil(percent / 100 * static_cast<double>(values.size()))) - 1);
}

std::string DrawBlob(uint64_t object, double from_degrees, int views) {
  return EncodeViews(DrawSighting(object, from_degrees, views).cutouts, DefaultProfile());
}

v1::Record SightingRecord(const std::string& blob, const RecordId& repeated) {
  v1::SightingBody body = NewSightingBody(DefaultProfile());
  if (blob.empty()) body.add_repeats(repeated);
  v1::Record record = RecordOf(v1::Record::SIGHTING, body, SystemRandom().Bytes(12));
  if (blob.empty()) return record;
  record.add_blobs()->set_hash(Sha256(blob));
  record.mutable_blobs(0)->set_size(blob.size());
  return record;
}

}  // namespace koalition

int main(int argc, char** argv) {
  using namespace koalition;
  SetUpProcess();
  const std::map<std::string, void (*)(const Arguments&)> probes = {
      {"library", MakeLibrary},  {"search", ProbeSearch}, {"add", ProbeAdd},      {"nearest", ProbeNearest},
      {"latency", ProbeLatency}, {"swarm", ProbeSwarm},   {"replay", ProbeReplay}};
  if (argc < 2 || !probes.contains(argv[1])) return std::cerr << "scripts/benchmark runs this\n", 2;
  probes.at(argv[1])({argv + 2, argv + argc});
}
