#pragma once

#include <set>
#include <string>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace koalition {

// Which robots the operator wants stopped. A stop for all covers those that the coordinator has never heard of.
class Stops {
 public:
  static Stops Parse(const std::string& text) {
    Stops stops;
    stops.all_ = text.starts_with('\n');
    stops.exceptions_ = absl::StrSplit(text, '\n', absl::SkipEmpty());
    return stops;
  }
  std::string ToString() const { return (all_ ? "\n" : "") + absl::StrJoin(exceptions_, "\n"); }

  // An empty name is every robot.
  void Set(const std::string& robot, bool stopped) {
    if (robot.empty()) all_ = stopped, exceptions_.clear();
    stopped == all_ ? void(exceptions_.erase(robot)) : void(exceptions_.insert(robot));
  }
  bool Has(const std::string& robot) const { return all_ != exceptions_.contains(robot); }

 private:
  bool all_ = false;
  std::set<std::string> exceptions_;
};

}  // namespace koalition
