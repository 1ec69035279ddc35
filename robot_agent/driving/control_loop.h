#pragma once

#include <memory>
#include <utility>

#include "robot_agent/bases/open_base.h"
#include "robot_agent/driving/pilot.h"

namespace koalition {

// Joins a pilot to its base. It has no thread: call Step every kControlSeconds.
class ControlLoop {
 public:
  // `reopen` is for a base that has failed for a while, as after its cable was out.
  ControlLoop(Pilot& pilot, std::unique_ptr<Base> base, BaseOpener reopen = nullptr)
      : pilot_(pilot), base_(std::move(base)), reopen_(std::move(reopen)) {}
  ~ControlLoop() { Halt(); }

  void Step();
  void Halt();

 private:
  Pilot& pilot_;
  absl::StatusOr<std::unique_ptr<Base>> base_;
  const BaseOpener reopen_;
  int failures_ = 0;
};

}  // namespace koalition
