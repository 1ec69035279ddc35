#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/target.h"

namespace koalition {

// What `recognize` and `landmarks find` share: they ask about each of some pictures, and print or draw the detections.
struct Searching {
  using Ask = std::function<absl::StatusOr<v1::RecognizeResponse>(const Client& client, std::string image)>;

  // Adds the pictures, the target and --annotate, and has the command run.
  void AddTo(Command& command, bool concepts, Ask ask);

  Target target;
  std::vector<std::string> images;
  std::string annotate;
};

}  // namespace koalition
