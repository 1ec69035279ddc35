#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "common/knowledge/lessons.h"
#include "common/knowledge/models.h"
#include "koalition/v1/api.pb.h"

namespace koalition {

// Keeps the models in step with the lessons. It has no thread. Thread-safe.
class Publisher {
 public:
  explicit Publisher(Node& node) : node_(node) {}

  // Call a few times a second. Takes over robots' lessons, and trains once they have stopped changing.
  void Step();

  // As in api.proto.
  absl::StatusOr<v1::Model> Train(const v1::TrainModelRequest& request);
  absl::StatusOr<v1::Model> RollBack(const v1::RollBackModelRequest& request);

  // Writes a model unless the latest is of these lessons and that method. It may be withheld.
  absl::Status Update(v1::ModelKind kind, std::string method = "");

  // Writes again, as its own, the lessons that robots have brought.
  absl::Status AdoptLessons();

  // Cuts any training short.
  void Quit() { quitting_ = true; }

 private:
  absl::Status Write(v1::ModelBody body, const std::vector<std::string>& blobs);
  absl::StatusOr<v1::Model> Latest(v1::ModelKind kind);

  Node& node_;
  std::atomic<bool> quitting_ = false;
  std::mutex mutexes_[2];      // For each kind.
  uint64_t seen_version_ = 0;  // Only Step uses these two.
  std::optional<double> due_seconds_;
};

}  // namespace koalition
