#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "common/base/clock.h"
#include "robot_agent/driving/coverage.h"
#include "robot_agent/driving/curiosity.h"
#include "robot_agent/driving/inspection.h"
#include "robot_agent/driving/localizer.h"
#include "robot_agent/driving/safety.h"
#include "robot_agent/order_book.h"

namespace koalition {

struct PilotOptions {
  Whereabouts start;
  std::optional<Camera> camera;
  Limits limits;
  std::shared_ptr<Behaviour> exploration;  // With none, the robot moves only when ordered to.
  double contact_seconds = 0;  // Out of the coordinator's reach for so long, it stops. 0 for no coordinator.
};

// An object this near to where an inspection expects its own is that one.
inline constexpr double kFocusMeters = 0.5;

// The activity of an explorer that has nothing left to do.
inline constexpr char kExplored[] = "done exploring";

// What the pilot knew when a frame was taken.
struct Outlook {
  Whereabouts whereabouts;
  std::optional<Camera> camera;
  std::vector<Point> movers;
  bool exploring = false;

  // The object that the robot is going round.
  struct Focus {
    uint64_t number = 0;
    Point object;
    std::string second_look_for;
  };
  std::optional<Focus> focus;
};

// Decides how the robot moves. In order: a hold, an operator's steering, an order, an unknown object, exploration. It
// has no thread and does no I/O. Thread-safe.
class Pilot {
 public:
  Pilot(PilotOptions options, const Clock& clock, OrderBook& orders);

  // For the control loop: each step gets the base's reading, and is followed by the base's answer to its velocity.
  Velocity Step(const absl::StatusOr<BaseReading>& reading);
  void Confirm(Velocity velocity, const absl::Status& status);
  void RestartOdometry();

  // For perception. `known` tells whether the team has a concept in a spot.
  Outlook See(const cv::Mat& depth, double seconds, const std::function<bool(const Whereabouts&)>& known);
  void Notice(Point object, double range_meters, bool recognised);

  // For orders. A new task, a stop or steering cancels the task before it.
  void SetStopped(bool stopped);
  absl::Status Steer(Velocity velocity, double until_seconds);
  absl::Status Begin(const std::string& order_id, std::shared_ptr<Behaviour> task);
  void Cancel(const std::string& order_id);
  absl::Status LookAgain(const std::string& order_id, const Whereabouts& whereabouts, const std::string& sighting);

  // For the link to the coordinator.
  void Hear(const v1::LiveReply& reply);
  void LoseContact();
  v1::Teammate Share();

  bool has_camera() const { return options_.camera.has_value(); }
  bool stopped() const;
  // The base has confirmed a speed of zero, and has been given no other since.
  bool still() const;
  v1::BodyStatus Status() const;

 private:
  std::optional<Velocity> Choose(const Situation& situation, double now);

  void Focus(Point object, double first_side, const std::string& second_look_for);
  void EndTask(const absl::StatusOr<std::string>& outcome);
  absl::Status CheckFree() const;

  const PilotOptions options_;
  const Clock& clock_;
  OrderBook& orders_;
  const double started_seconds_;

  mutable std::mutex mutex_;
  Localizer localizer_;
  Holds holds_;
  Curiosity curiosity_;
  CoverageTeller coverage_;
  SeededRandom random_;
  ActCounts counts_{};
  std::vector<Teammate> teammates_;

  bool stopped_ = false;
  bool still_ = false;
  std::string hold_ = "it has only just started";
  std::string activity_;
  std::optional<Point> goal_;
  std::optional<double> volts_;
  Bump bump_ = Bump::kNone;
  double stepped_seconds_ = 0;
  double free_seconds_ = 0;
  double driven_seconds_ = 0;
  std::optional<double> heard_seconds_;

  Velocity steering_;
  double steering_until_seconds_ = 0;
  std::shared_ptr<Behaviour> task_;
  std::string task_id_;
  std::shared_ptr<Inspection> inspection_;  // For a second look, it is the task too.
  Outlook::Focus focus_;
};

}  // namespace koalition
