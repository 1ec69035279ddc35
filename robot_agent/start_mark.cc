#include "robot_agent/start_mark.h"

#include <fstream>
#include <string>

namespace koalition {
namespace {

constexpr char kSetting[] = "running in boot";

std::string Boot() {
  std::string id;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> id;
  return id + '.';
}

}  // namespace

bool IsAtStart(Node& node) { return node.Setting(kSetting) != Boot(); }

absl::Status MarkStart(Node& node) { return node.SetSetting(kSetting, Boot()); }

absl::Status LiftStartMark(Node& node) { return node.SetSetting(kSetting, ""); }

}  // namespace koalition
