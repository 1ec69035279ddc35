#include "benchmarks/probe/probes.h"
#include "common/vision/byte_vectors.h"

namespace koalition {

// QUERIES ROWS: files of descriptors. The sum of the distances shows that other searches find the same.
void ProbeNearest(const Arguments& arguments) {
  const std::string queries = ReadFile(arguments.at(0), 1 << 30).value();
  const std::string rows = ReadFile(arguments.at(1), 1 << 30).value();
  std::vector<Neighbours> nearest;
  std::vector<double> times;
  for (int run = 0; run < 5; ++run) {
    times.push_back(Milliseconds([&] {
      nearest = NearestSearch({Unsigned(queries), queries.size()}).Scan({Unsigned(rows), rows.size()});
    }));
  }
  double sum = 0;
  for (const Neighbours& each : nearest) sum += std::sqrt(each.first) + std::sqrt(each.second);
  Print({{"ms", Percentile(times, 50)}, {"sum", sum}});
}

}  // namespace koalition
