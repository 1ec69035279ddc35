#include "cli/output.h"

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <mutex>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "common/api/json.h"
#include "common/api/pictures.h"
#include "common/base/clock.h"
#include "common/base/text.h"

namespace koalition {
namespace {

size_t Characters(const std::string& text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

void PrintLine(const std::string& line) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  std::cout << Printable(line) << '\n' << std::flush;
}

void PrintJson(const google::protobuf::Message& message) {
  const absl::StatusOr<std::string> json = ToJson(message);
  json.ok() ? PrintLine(*json) : PrintError(json.status().message());
}

void Print(const Command& command, const google::protobuf::Message& message, const std::string& line) {
  command.json() ? PrintJson(message) : PrintLine(line);
}

std::string ModelLine(const v1::Model& model) {
  const bool places = model.kind() == v1::PLACES;
  std::string line = absl::StrFormat("%s model %d: %s, %.2f MB", places ? "places" : "landmarks", model.version(),
                                     Counted(model.names_size(), places ? "place" : "landmark"), model.bytes() / 1e6);
  if (model.has_accuracy())
    absl::StrAppendFormat(&line, ", %.1f%% right on samples that were held out", model.accuracy());
  return line;
}

void PrintOutcome(const Command& command, const std::string& text) {
  v1::Outcome outcome;
  outcome.set_message(Printable(text));
  Print(command, outcome, text);
}

void PrintTable(const Table& rows) {
  std::vector<size_t> widths(rows[0].size());
  for (const std::vector<std::string>& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], Characters(row[i]));
  }
  for (const std::vector<std::string>& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) line += row[i] + std::string(widths[i] + 2 - Characters(row[i]), ' ');
    absl::StripTrailingAsciiWhitespace(&line);
    PrintLine(line);
  }
}

std::string Score(double score) { return absl::StrFormat("%.2f", score); }

std::string VerdictLine(const v1::Sighting& sighting, const std::string& concept_id) {
  const v1::Verdict& verdict = sighting.verdict();
  std::string line =
      absl::StrFormat("%s, frames %3d-%-3d  %s  %s", sighting.robot(), sighting.first_frame(), sighting.last_frame(),
                      concept_id, sighting.repeats().empty() ? VerdictName(verdict.kind()) : "repeat");
  if (verdict.comparisons().empty()) return line;
  const v1::Comparison& best = verdict.comparisons(0);
  if (verdict.kind() != v1::COINCIDENT)
    absl::StrAppend(&line, verdict.kind() == v1::COMPLEMENTARY ? "; nearest is " : " with ", best.concept_id());
  return absl::StrCat(line, " (shape ", Score(best.shape()), ", texture ", Score(best.texture()), ", score ",
                      Score(best.score()), ")");
}

std::string Rejections(const v1::NodeStatus& status) {
  const std::map<std::string, uint32_t> sorted(status.rejections().begin(), status.rejections().end());
  return absl::StrJoin(sorted, ", ", absl::PairFormatter(" "));
}

std::string Doing(const v1::NodeStatus& status) {
  const v1::BodyStatus& body = status.body();
  return absl::StrCat(status.connected() ? "" : "last ",
                      body.hold().empty() ? body.activity() : "held: " + body.hold());
}

Progress::Progress(std::string unit) : unit_(std::move(unit)), due_seconds_(SystemClock().Seconds() + 0.3) {}

void Progress::Show(int64_t done, int64_t total) {
  constexpr int64_t kWidth = 30;
  if (SystemClock().Seconds() < due_seconds_ || isatty(STDERR_FILENO) == 0) return;
  due_seconds_ = SystemClock().Seconds() + 0.1;
  shown_ = true;
  const std::string filled(total > 0 ? kWidth * std::min(done, total) / total : 0, '#');
  std::cerr << (total > 0 ? absl::StrFormat("[%-30s] %d/%d %s", filled, std::min(done, total), total, unit_)
                          : absl::StrCat(done, " ", unit_))
            << "\x1b[K\r";
}

void Progress::Clear() {
  if (std::exchange(shown_, false)) std::cerr << "\x1b[K";
}

}  // namespace koalition
