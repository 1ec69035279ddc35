#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "koalition/v1/cli.pb.h"

namespace koalition {

// Each prints whole lines to standard output, and flushes. They are thread-safe, and print others' text harmlessly.
void PrintLine(const std::string& line);
void PrintJson(const google::protobuf::Message& message);

// `message` with --json, and otherwise `line`.
void Print(const Command& command, const google::protobuf::Message& message, const std::string& line);
void PrintOutcome(const Command& command, const std::string& text);

// The first row is the header.
using Table = std::vector<std::vector<std::string>>;
void PrintTable(const Table& rows);

// With --json each message, and otherwise the table.
void PrintAll(const Command& command, const auto& messages, const Table& table) {
  if (!command.json()) return PrintTable(table);
  for (const auto& message : messages) PrintJson(message);
}

// "places model 3: 4 places, 0.2 MB, 95.1% right on samples that were held out".
std::string ModelLine(const v1::Model& model);

// Two decimals.
std::string Score(double score);

// "ada, frames 8-23: coincident with c... (shape 0.91, texture 1.00, score 0.99)".
std::string VerdictLine(const v1::Sighting& sighting, const std::string& concept_id);

// "too brief 3, a person 1".
std::string Rejections(const v1::NodeStatus& status);

// What a robot with a base is doing, or why it is not.
std::string Doing(const v1::NodeStatus& status);

// A bar on standard error, if that is a terminal and the work has taken a while.
class Progress {
 public:
  explicit Progress(std::string unit);
  ~Progress() { Clear(); }

  // A `total` of 0 is unknown.
  void Show(int64_t done, int64_t total);

  // Call before printing anything else.
  void Clear();

 private:
  const std::string unit_;
  double due_seconds_;
  bool shown_ = false;
};

}  // namespace koalition
