#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "common/knowledge/node.h"
#include "common/vision/segmenter.h"
#include "robot_agent/driving/survey.h"
#include "robot_agent/order_book.h"

namespace koalition {

// A robot's part in places: it follows which one it is in, and takes lessons. It has no thread. Thread-safe, but frames
// and objects come from one thread.
class PlaceSense {
 public:
  PlaceSense(Node& node, OrderBook& orders) : node_(node), orders_(orders) {}

  // Whether it has a use for the objects in sight just now.
  bool WantsObjects() const;
  void NoteObject(const Concept& known, double seconds, Point robot);

  // It looks at two frames a second.
  void See(const Frame& frame, Point robot);

  // As the orders of types.proto. A survey counts from when it is joined.
  absl::Status Teach(const std::string& order_id, const std::string& place, double seconds);
  absl::StatusOr<std::shared_ptr<Survey>> NewSurvey(const std::string& pattern, const std::string& place);
  void Join(const std::shared_ptr<Survey>& survey);
  void Cancel(const std::string& order_id);

  // Writes what has been taught to the journal. Call it often, from one thread.
  void StoreLessons();

  // Empty if it has been unsure for a few seconds.
  std::string place() const;
  void Report(v1::NodeStatus& status) const;

 private:
  struct Lesson {
    std::string id;
    std::string place;
    double until_seconds = 0;
    bool ordered = true;  // Its id is also that of an order, which it settles.
    std::vector<Sample> waiting;
    uint32_t parts = 0;
    size_t stored = 0;
  };
  struct InSight {
    std::string name;
    double seconds;
    Point from;
  };

  absl::StatusOr<std::string> Conclude(const std::string& place, const std::vector<Sample>& samples,
                                       std::vector<float> evidence);

  Node& node_;
  OrderBook& orders_;
  std::map<std::string, InSight> in_sight_;  // By concept.
  double sampled_seconds_ = -1e9;
  std::vector<float> history_;
  std::weak_ptr<const LoadedPlaces> followed_;

  mutable std::mutex mutex_;
  std::list<Lesson> lessons_;
  std::deque<Sample> recent_;
  std::weak_ptr<Survey> survey_;
  std::string place_;
  double placed_seconds_ = 0;
  double seen_seconds_ = 0;
};

}  // namespace koalition
