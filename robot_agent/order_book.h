#pragma once

#include <deque>
#include <mutex>
#include <string>

#include "common/base/status.h"
#include "koalition/v1/types.pb.h"

namespace koalition {

// What became of a robot's latest orders. Thread-safe.
class OrderBook {
 public:
  void Progress(const std::string& id, const std::string& text) { Set(id, v1::OrderStatus::RUNNING, text); }
  void Finish(const std::string& id, const absl::StatusOr<std::string>& outcome) {
    outcome.ok() ? Set(id, v1::OrderStatus::DONE, *outcome)
                 : Set(id, v1::OrderStatus::FAILED, std::string(outcome.status().message()));
  }

  void Report(v1::NodeStatus& status) const;

  // Whether an order has changed its state since the last call.
  bool TakeNews();

 private:
  void Set(const std::string& id, v1::OrderStatus::State state, const std::string& text);

  mutable std::mutex mutex_;
  std::deque<v1::OrderStatus> orders_;
  bool news_ = false;
};

}  // namespace koalition
