#include "simulator/live_robot.h"

#include <algorithm>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "common/base/clock.h"
#include "common/base/worker.h"
#include "simulator/renderer.h"

namespace koalition {
namespace {

struct Shared {
  // Brings the world up to the present, and holds it.
  std::unique_lock<std::mutex> Lock() {
    constexpr double kTickSeconds = 0.01;
    std::unique_lock lock(mutex);
    const double now = SystemClock().Seconds();
    for (seconds = std::max(seconds, now - 1); seconds + kTickSeconds < now; seconds += kTickSeconds)
      world->Advance(kTickSeconds);
    return lock;
  }

  std::unique_ptr<World> world;
  std::mutex mutex;
  double seconds = 0;
};

class LiveBase : public Base {
 public:
  explicit LiveBase(std::shared_ptr<Shared> shared) : shared_(std::move(shared)), base_(shared_->world->OpenBase(0)) {}

  absl::StatusOr<BaseReading> Read() override {
    const auto lock = shared_->Lock();
    return base_->Read();
  }
  absl::Status Drive(Velocity velocity) override {
    const auto lock = shared_->Lock();
    return base_->Drive(velocity);
  }

 private:
  const std::shared_ptr<Shared> shared_;
  const std::unique_ptr<Base> base_;
};

class LiveCamera : public FrameSource {
 public:
  explicit LiveCamera(std::shared_ptr<Shared> shared) : shared_(std::move(shared)), renderer_(*shared_->world, 0) {}

  Result Next() override {
    SleepSeconds(std::max(0.0, shot_seconds_ + 1 / kDefaultFramesPerSecond - SystemClock().Seconds()));
    const auto lock = shared_->Lock();
    Frame frame = renderer_.Shoot();
    frame.seconds = shot_seconds_ = shared_->seconds;
    frame.live = true;
    return frame;
  }

 private:
  const std::shared_ptr<Shared> shared_;
  Renderer renderer_;
  double shot_seconds_ = 0;
};

}  // namespace

absl::StatusOr<LiveRobot> OpenLiveRobot(const std::string& world, const std::string& name, std::optional<Pose> start) {
  WorldOptions options{.robots = 1, .posters = 14};
  if (uint64_t seed = 0; absl::SimpleAtoi(world, &seed)) {
    options.seed = seed;
  } else {
    RETURN_IF_ERROR(Require(!world.empty(), "give sim:SEED or sim:MAP.yaml"));
    options.map = world;
  }
  const auto shared = std::make_shared<Shared>();
  ASSIGN_OR_RETURN(shared->world, World::Make(options));
  const std::vector<Pose>& starts = shared->world->starts();
  const Pose pose = start.value_or(starts[std::accumulate(name.begin(), name.end(), size_t{0}) % starts.size()]);
  RETURN_IF_ERROR(
      Require(shared->world->building().Clearance(pose.at) > World::kRobotRadiusMeters, "the start pose is in a wall"));
  shared->world->Carry(0, pose);
  return LiveRobot{[shared] { return std::make_unique<LiveBase>(shared); }, std::make_unique<LiveCamera>(shared), pose};
}

}  // namespace koalition
