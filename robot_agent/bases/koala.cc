#include "robot_agent/bases/koala.h"

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "common/base/clock.h"
#include "common/base/text.h"
#include "robot_agent/bases/koala_sensors.h"
#include "robot_agent/bases/stop_guard.h"
#include "robot_agent/bases/wheels.h"

namespace koalition {
namespace {

struct Protocol {
  const char* name;
  const char* base;  // As in --base.
  uint32_t baud;
  int stop_bits;
  const char* request_end;
  double pulse_millimeters;
  double track_meters;
  int speed_limit;  // In pulses for each 10 ms.
  const char* encoders;
  const char* obstacles;
  const char* battery;
  int battery_values;
  int volts_at;  // Which of them.
  double volts_unit;
};

constexpr Protocol kSilver{"Koala 1 or Silver", "koala", 38400, 2, "\n", 0.045, 0.3, 127, "H", "N", "M,0", 1, 0, 0.02};
constexpr Protocol kTwoPointFive{"Koala 2.5", "koala25", 115200, 1,   "\r", 0.011076, 0.25,
                                 450,         "P",       "G",    "V", 4,    1,        0.1};

constexpr double kLowVolts = 11;

class Line {
 public:
  Line(SerialPort port, const Protocol& protocol, uint32_t baud)
      : port_(std::move(port)), protocol_(protocol), patience_seconds_(0.05 + 1000.0 / baud) {}

  // The values of the reply. Replies with another letter are late or unasked, and are passed over.
  absl::StatusOr<std::vector<std::string>> Ask(const std::string& request) const {
    port_.DiscardInput();
    RETURN_IF_ERROR(port_.Write(request + protocol_.request_end));
    const std::string letter(1, absl::ascii_tolower(request[0]));
    const double deadline = SystemClock().Seconds() + patience_seconds_;
    for (std::string text; SystemClock().Seconds() < deadline;) {
      ASSIGN_OR_RETURN(const std::string more, port_.Read(deadline));
      text += more;
      for (size_t end = 0; (end = text.find_first_of("\r\n")) != std::string::npos; text.erase(0, end + 1)) {
        const std::vector<std::string> fields = absl::StrSplit(text.substr(0, end), ',');
        if (fields[0] == letter) return std::vector(fields.begin() + 1, fields.end());
        if (fields[0] == "z" || fields[0] == "#") return Fault("refused", request);
      }
    }
    return Fault("did not answer", request);
  }

  absl::StatusOr<std::vector<int64_t>> AskNumbers(const std::string& request, size_t count) const {
    ASSIGN_OR_RETURN(const std::vector<std::string> fields, Ask(request));
    std::vector<int64_t> numbers(count);
    for (size_t i = 0; i < count; ++i) {
      if (fields.size() != count || !absl::SimpleAtoi(fields[i], &numbers[i]))
        return Fault("garbled its answer to", request);
    }
    return numbers;
  }

  const SerialPort& port() const { return port_; }

 private:
  absl::Status Fault(const char* what, const std::string& request) const {
    return absl::UnavailableError(absl::StrCat(port_.path(), ": the robot ", what, " '", request, "'"));
  }

  const SerialPort port_;
  const Protocol& protocol_;
  const double patience_seconds_;
};

// The older robots give two numbers, and the 2.5 one name such as A-02.
absl::Status CheckVersion(const Line& line, const Protocol& expected) {
  for (int attempt = 0; attempt < 8; ++attempt) {
    const std::vector<std::string> fields = line.Ask("B").value_or(std::vector<std::string>());
    double number = 0;
    const Protocol* found = nullptr;
    if (fields.size() == 2 && absl::SimpleAtod(fields[0], &number) && absl::SimpleAtod(fields[1], &number))
      found = &kSilver;
    if (fields.size() == 1 && fields[0].size() > 2 && absl::ascii_isupper(fields[0][0]) && fields[0][1] == '-')
      found = &kTwoPointFive;
    if (found == nullptr) continue;
    return Require(found == &expected, line.port().path(), " has a ", found->name, ", not a ", expected.name,
                   "; use --base ", found->base, ":", line.port().path());
  }
  return absl::UnavailableError(absl::StrCat(line.port().path(), ": no ", expected.name,
                                             " gave its version; check the power, the cable, the model and --baud"));
}

class Koala : public Base {
 public:
  Koala(const Protocol& protocol, SerialPort port, std::vector<Sensor> sensors, const BaseOptions& options)
      : protocol_(protocol),
        options_(options),
        line_(std::move(port), protocol, options.baud),
        sensors_(std::move(sensors)),
        wheels_(options.pulse_millimeters / 1000, options.track_meters, 32) {}

  absl::Status Start() {
    RETURN_IF_ERROR(CheckVersion(line_, protocol_));
    // The first line end closes whatever the agent was in the middle of.
    ASSIGN_OR_RETURN(guard_, StopGuard::Start(line_.port(), absl::StrCat(",", protocol_.request_end, "D,0,0",
                                                                         protocol_.request_end)));
    if (&protocol_ == &kTwoPointFive) line_.Ask("A,0").IgnoreError();  // No unasked replies.
    Drive({}).IgnoreError();  // An earlier run may have left it moving. The next Drive tells of any fault.
    return absl::OkStatus();
  }

  absl::StatusOr<BaseReading> Read() override {
    BaseReading reading;
    ASSIGN_OR_RETURN(const std::vector<int64_t> counts, line_.AskNumbers(protocol_.encoders, 2));
    RETURN_IF_ERROR(wheels_.Count({counts[0], counts[1]}, SystemClock().Seconds()));
    reading.odometry = wheels_.odometry();
    ASSIGN_OR_RETURN(const std::vector<int64_t> values, line_.AskNumbers(protocol_.obstacles, sensors_.size()));
    for (size_t i = 0; i < values.size(); ++i) {
      ASSIGN_OR_RETURN(const double range, Range(values[i], sensors_[i]));
      if (range >= 0) reading.echoes.push_back({sensors_[i].pose, range});
    }
    if (reads_ % 4 == 0) {
      ASSIGN_OR_RETURN(const std::vector<int64_t> battery,
                       line_.AskNumbers(protocol_.battery, protocol_.battery_values));
      volts_ = static_cast<double>(battery[protocol_.volts_at]) * protocol_.volts_unit;
    }
    reads_ = (reads_ + 1) % 4;
    reading.battery_volts = volts_;
    reading.battery_low = volts_ < options_.low_battery_volts;
    return reading;
  }

  absl::Status Drive(Velocity velocity) override {
    const absl::Status guarded = guard_->Renew(moving_ || !velocity.IsStill());
    if (!guarded.ok()) velocity = {};
    moving_ |= !velocity.IsStill();
    const auto [left, right] = wheels_.Speeds(velocity, options_.pulse_millimeters / 10, protocol_.speed_limit);
    RETURN_IF_ERROR(line_.AskNumbers(absl::StrCat("D,", left, ",", right), 0).status());
    moving_ = !velocity.IsStill();
    return guarded;
  }

 private:
  // Negative for nothing in range.
  absl::StatusOr<double> Range(int64_t value, const Sensor& sensor) const {
    const auto number = static_cast<double>(value);
    if (&protocol_ == &kSilver) {
      RETURN_IF_ERROR(Require(value >= 0 && value <= 1024, "the sensor ", sensor.name, " gave ", value));
      // Reflected light falls with the square of the range, and saturates at about 5 cm.
      const double range = 0.05 * std::sqrt(1023 / (number + 1));
      return value >= 1000 ? 0 : range <= kInfraredRangeMeters ? range : -1;
    }
    RETURN_IF_ERROR(Require(value != 2000, "the sonar ", sensor.name, " is switched off"));
    RETURN_IF_ERROR(Require(value == 1000 || (value >= 0 && value <= 250), "the sonar ", sensor.name, " gave ", value));
    return value == 1000 ? -1 : number / 100;
  }

  const Protocol& protocol_;
  const BaseOptions options_;
  const Line line_;
  const std::vector<Sensor> sensors_;
  Wheels wheels_;
  std::unique_ptr<StopGuard> guard_;
  bool moving_ = true;  // Until the robot has confirmed a stop.
  int reads_ = 0;
  double volts_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Base>> OpenKoala(KoalaModel model, const std::string& path, const BaseOptions& given) {
  const bool silver = model == KoalaModel::kSilver;
  const Protocol& protocol = silver ? kSilver : kTwoPointFive;
  const BaseOptions options = given.Or({protocol.pulse_millimeters, protocol.track_meters, protocol.baud, kLowVolts});
  ASSIGN_OR_RETURN(std::vector<Sensor> sensors,
                   Reordered(silver ? KoalaInfrared() : KoalaSonars(), given.sensor_order));
  ASSIGN_OR_RETURN(SerialPort port, SerialPort::Open(path, options.baud, protocol.stop_bits));
  auto koala = std::make_unique<Koala>(protocol, std::move(port), std::move(sensors), options);
  RETURN_IF_ERROR(koala->Start());
  return koala;
}

}  // namespace koalition
