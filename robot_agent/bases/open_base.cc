#include "robot_agent/bases/open_base.h"

#include <string>
#include <utility>

#include "absl/strings/str_split.h"
#include "robot_agent/bases/create.h"
#include "robot_agent/bases/koala.h"
#include "robot_agent/bases/remote_base.h"

namespace koalition {

absl::StatusOr<std::unique_ptr<Base>> OpenBase(const std::string& base, const BaseOptions& options,
                                               const Credentials* credentials) {
  const auto unset_or = [](double value, double low, double high) {
    return value == 0 || (value >= low && value <= high);
  };
  RETURN_IF_ERROR(
      Require(unset_or(options.pulse_millimeters, 0.001, 10), "the wheel scale must be from 0.001 to 10 mm"));
  RETURN_IF_ERROR(Require(unset_or(options.track_meters, 0.05, 2), "the track must be from 0.05 to 2 metres"));
  RETURN_IF_ERROR(Require(unset_or(options.low_battery_volts, 1, 100), "a low battery must be from 1 to 100 volts"));
  const std::pair<std::string, std::string> parts = absl::StrSplit(base, absl::MaxSplits(':', 1));
  const auto& [kind, where] = parts;
  if (!where.empty()) {
    if (kind == "koala") return OpenKoala(KoalaModel::kSilver, where, options);
    if (kind == "koala25") return OpenKoala(KoalaModel::kTwoPointFive, where, options);
    if (kind == "create") return OpenCreate(CreateModel::kOne, where, options);
    if (kind == "create2") return OpenCreate(CreateModel::kTwo, where, options);
    if (kind == "grpc") return OpenRemoteBase(where, credentials);
  }
  return Require(false, "the base '", base,
                 "' is not koala:PORT, koala25:PORT, create:PORT, create2:PORT, grpc:HOST:PORT or sim:WORLD");
}

}  // namespace koalition
