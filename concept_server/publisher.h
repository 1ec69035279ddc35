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
  absl::Status Update(v1::ModelKind kind, const std::string& method = "");

  // Writes again, as its own, the lessons that robots have brought.
  absl::Status AdoptLessons();

  // Cuts any training short.
  void Quit() { quitting_ = true; }

 private:
  absl::Status Publish(v1::ModelKind kind, const std::string& asked_method, bool unasked);
  bool IsMidLesson();
  // With `follows`, it is ABORTED unless that is still the latest model, and if `unasked`, unless this server leads.
  absl::Status Write(v1::ModelBody body, const std::vector<std::string>& blobs,
                     const std::optional<RecordId>& follows = std::nullopt, bool unasked = false);
  absl::StatusOr<v1::Model> Latest(v1::ModelKind kind);

  Node& node_;
  std::atomic<bool> quitting_ = false;
  struct PerKind {
    std::mutex mutex;
    // What this node last had to train on. Another coordinator has other samples, so its models are no reason to train.
    std::optional<std::vector<RecordId>> sources;
  };
  PerKind& Of(v1::ModelKind kind) { return kinds_[kind == v1::PLACES ? 0 : 1]; }
  PerKind kinds_[2];
  uint64_t seen_version_ = 0;  // Only Step uses these two.
  std::optional<double> due_seconds_;
};

}  // namespace koalition
