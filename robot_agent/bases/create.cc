#include "robot_agent/bases/create.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "common/base/clock.h"
#include "common/base/worker.h"
#include "robot_agent/bases/stop_guard.h"
#include "robot_agent/bases/wheels.h"

namespace koalition {
namespace {

enum Opcode : uint8_t { kStart = 128, kSafe = 131, kDriveDirect = 145, kStream = 148 };
enum Packet : uint8_t {
  kBumps = 7,  // And in bits 2 to 4, dropped wheels.
  kFirstCliff = 9,
  kLastCliff = 12,
  kDistance = 19,
  kAngle = 20,
  kMillivolts = 22,
  kCharge = 25,
  kCapacity = 26,
  kMode = 35,
  kAskedRight = 41,
  kAskedLeft = 42,
  kLeftEncoder = 43,
  kRightEncoder = 44,
};
constexpr char kFrameStart = 19;
constexpr int kSafeMode = 2;

int BytesOf(uint8_t packet) { return packet <= kLastCliff || packet == kMode ? 1 : 2; }

std::string Command(std::initializer_list<int> bytes) { return {bytes.begin(), bytes.end()}; }

std::string DriveCommand(int left, int right) { return Command({kDriveDirect, right >> 8, right, left >> 8, left}); }

class Create : public Base {
 public:
  Create(CreateModel model, SerialPort port, const BaseOptions& options)
      : port_(std::move(port)), options_(options), wheels_(options.pulse_millimeters / 1000, options.track_meters, 16) {
    packets_ = {kBumps,  kFirstCliff, 10,    11,          kLastCliff, kMillivolts,
                kCharge, kCapacity,   kMode, kAskedRight, kAskedLeft};
    packets_.push_back(model == CreateModel::kOne ? kDistance : kLeftEncoder);
    packets_.push_back(model == CreateModel::kOne ? kAngle : kRightEncoder);
    for (const uint8_t packet : packets_) frame_bytes_ += 1 + BytesOf(packet);
  }

  absl::Status Start() {
    // The zeros complete a command that was cut short, with no speed.
    ASSIGN_OR_RETURN(guard_, StopGuard::Start(port_, std::string(4, 0) + DriveCommand(0, 0)));
    port_.DiscardInput();
    RETURN_IF_ERROR(port_.Write(Command({kStart, kStream, static_cast<int>(packets_.size())}) +
                                std::string(packets_.begin(), packets_.end())));
    if (WaitUntil([this] { return Receive().ok(); }, 1)) return absl::OkStatus();
    return absl::UnavailableError(port_.path() +
                                  ": no Create answers; check the power, the cable, the model and --baud");
  }

  absl::StatusOr<BaseReading> Read() override {
    RETURN_IF_ERROR(Receive());
    BaseReading reading{.odometry = wheels_.odometry(),
                        .left_bumper = (bumps_ & 2) != 0,
                        .right_bumper = (bumps_ & 1) != 0,
                        .battery_volts = latest_[kMillivolts] / 1000.0};
    bumps_ = 0;
    reading.battery_low =
        10 * latest_[kCharge] < latest_[kCapacity] || reading.battery_volts < options_.low_battery_volts;
    bool cliff = (latest_[kBumps] & 0x1C) != 0;
    for (int packet = kFirstCliff; packet <= kLastCliff; ++packet) cliff |= latest_[packet] != 0;
    if (cliff) reading.hazard = "it is at a drop, or lifted";
    if (!cliff && latest_[kMode] != kSafeMode) {
      reading.hazard = "it is not in safe mode; is it on its charger?";
      RETURN_IF_ERROR(port_.Write(Command({kSafe})));
    }
    return reading;
  }

  // No command has a reply, so a stop counts once the stream shows it.
  absl::Status Drive(Velocity velocity) override {
    const auto asked = [this] { return latest_[kAskedLeft] != 0 || latest_[kAskedRight] != 0; };
    const absl::Status guarded = guard_->Renew(moving_ || !velocity.IsStill());
    if (!guarded.ok()) velocity = {};
    const auto [left, right] = wheels_.Speeds(velocity, 0.001, 500);
    moving_ = true;
    RETURN_IF_ERROR(port_.Write(DriveCommand(left, right)));
    if (!velocity.IsStill()) return guarded;
    for (int frame = 0; frame < 4 && moving_; ++frame) {
      RETURN_IF_ERROR(Receive());
      moving_ = asked() && latest_[kMode] == kSafeMode;
    }
    return moving_ ? absl::UnavailableError(port_.path() + ": the robot has not stopped") : guarded;
  }

 private:
  // Takes in every frame that has come, and waits for one if none has.
  absl::Status Receive() {
    const double deadline = SystemClock().Seconds() + 0.06;
    for (bool fresh = false; !fresh;) {
      if (SystemClock().Seconds() > deadline)
        return absl::UnavailableError(port_.path() + ": the robot's sensors are silent");
      ASSIGN_OR_RETURN(const std::string more, port_.Read(deadline));
      for (input_ += more; input_.size() >= frame_bytes_;) {
        const bool whole = TakeFrame({reinterpret_cast<const uint8_t*>(input_.data()), frame_bytes_});
        input_.erase(0, whole ? frame_bytes_ : 1);
        fresh |= whole;
      }
    }
    return latest_.contains(kLeftEncoder)
               ? wheels_.Count({latest_[kLeftEncoder], latest_[kRightEncoder]}, SystemClock().Seconds())
               : absl::OkStatus();
  }

  bool TakeFrame(std::span<const uint8_t> frame) {
    if (frame[0] != kFrameStart || frame[1] != frame.size() - 3 ||
        std::accumulate(frame.begin(), frame.end(), 0) % 256 != 0)
      return false;
    std::map<int, int> values;
    size_t at = 2;
    for (const uint8_t packet : packets_) {
      if (frame[at++] != packet) return false;
      for (int i = 0; i < BytesOf(packet); ++i) values[packet] = values[packet] << 8 | frame[at++];
    }
    latest_ = std::move(values);
    bumps_ |= latest_[kBumps];
    if (latest_.contains(kDistance))
      wheels_.Move(Arc(static_cast<int16_t>(latest_[kDistance]) * options_.pulse_millimeters / 1000,
                       Radians(static_cast<int16_t>(latest_[kAngle]))));
    return true;
  }

  const SerialPort port_;
  const BaseOptions options_;
  Wheels wheels_;
  std::unique_ptr<StopGuard> guard_;
  std::vector<uint8_t> packets_;
  size_t frame_bytes_ = 3;
  std::string input_;
  std::map<int, int> latest_;  // By packet.
  int bumps_ = 0;              // Since the last Read.
  bool moving_ = true;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Base>> OpenCreate(CreateModel model, const std::string& path, const BaseOptions& given) {
  const BaseOptions options = given.Or(model == CreateModel::kOne ? BaseOptions{1, 0.258, 57600}
                                                                  : BaseOptions{72 * kPi / 508.8, 0.235, 115200});
  ASSIGN_OR_RETURN(SerialPort port, SerialPort::Open(path, options.baud, 1));
  auto create = std::make_unique<Create>(model, std::move(port), options);
  RETURN_IF_ERROR(create->Start());
  return create;
}

}  // namespace koalition
