#include "robot_agent/bases/remote_base.h"

#include <algorithm>
#include <string>
#include <utility>

#include "common/api/client.h"
#include "common/base/text.h"
#include "common/knowledge/motion_codec.h"

namespace koalition {
namespace {

constexpr double kPatienceSeconds = 0.1;

class RemoteBase : public Base {
 public:
  explicit RemoteBase(Client client) : client_(std::move(client)) {}

  absl::StatusOr<BaseReading> Read() override {
    ASSIGN_OR_RETURN(const auto message,
                     client_.Call<v1::BaseReading>("Read", v1::ReadBaseRequest(), kPatienceSeconds));
    BaseReading reading{.odometry = FromProto(message.odometry()),
                        .left_bumper = message.left_bumper(),
                        .right_bumper = message.right_bumper(),
                        .battery_low = message.battery_low(),
                        .hazard = Printable(message.hazard().substr(0, 200))};
    if (message.has_battery_volts()) reading.battery_volts = message.battery_volts();
    for (const auto& echo : message.echoes()) reading.echoes.push_back({FromProto(echo.sensor()), echo.range_meters()});
    const auto sound = [](const Echo& echo) { return IsSound(echo.At()) && echo.range_meters >= 0; };
    RETURN_IF_ERROR(
        Require(IsSound(reading.odometry) && reading.echoes.size() <= 360 && std::ranges::all_of(reading.echoes, sound),
                "the base gave a position that is not a number, or over 360 echoes"));
    return reading;
  }

  absl::Status Drive(Velocity velocity) override {
    v1::DriveBaseRequest request;
    request.set_meters_per_second(static_cast<float>(velocity.forward));
    request.set_radians_per_second(static_cast<float>(velocity.turn));
    request.set_valid_seconds(kSpeedHoldsSeconds);
    return client_.Call<v1::DriveBaseResponse>("Drive", request, kPatienceSeconds).status();
  }

 private:
  const Client client_;
};

}  // namespace

v1::BaseReading ToProto(const BaseReading& reading) {
  v1::BaseReading message;
  *message.mutable_odometry() = ToProto(reading.odometry);
  for (const Echo& echo : reading.echoes) {
    v1::BaseReading::Echo& added = *message.add_echoes();
    *added.mutable_sensor() = ToProto(echo.sensor);
    added.set_range_meters(static_cast<float>(echo.range_meters));
  }
  message.set_left_bumper(reading.left_bumper);
  message.set_right_bumper(reading.right_bumper);
  if (reading.battery_volts) message.set_battery_volts(static_cast<float>(*reading.battery_volts));
  message.set_battery_low(reading.battery_low);
  message.set_hazard(reading.hazard);
  return message;
}

absl::StatusOr<std::unique_ptr<Base>> OpenRemoteBase(const std::string& text, const Credentials* credentials) {
  ASSIGN_OR_RETURN(const Address address, Address::Parse(text));
  const auto client = Client::Connect(address, address.IsLoopback() ? nullptr : credentials, kBaseService);
  RETURN_IF_ERROR(About("the base", client.status()));
  return std::make_unique<RemoteBase>(*client);
}

}  // namespace koalition
