#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "common/base/files.h"

namespace koalition {

// A robot on the far end of a pseudo-terminal, which `link` names as a serial port would be. Each is written from its
// maker's protocol, and shares nothing with the driver.
class Emulator {
 public:
  enum class Model { kKoala, kKoala25, kCreate, kCreate2 };
  enum class Fault { kNone, kSplit, kLate, kGarbled, kMissing };

  struct State {
    Fault fault = Fault::kNone;
    int left_speed = 0;  // In the protocol's units.
    int right_speed = 0;
    int64_t left_count = 0;  // For a Create 1: millimetres and degrees since they were last sent.
    int64_t right_count = 0;
    std::map<int, int> obstacles;  // By place in the reply.
    double volts = 12.5;
    int bumps = 0;
    bool cliff = false;
    int mode = 0;
    std::string letters;  // Of a Koala's requests.
  };

  Emulator(Model model, Path link);
  ~Emulator() { Unplug(); }

  void PlugIn();
  void Unplug();

  void Change(const std::function<void(State&)>& change);
  State state() const;
  bool moving() const { return state().left_speed != 0 || state().right_speed != 0; }

 private:
  void Serve();
  std::string AnswerKoala(const std::string& request);
  size_t ObeyCreate(const std::string& input);
  std::string CreateFrame();
  void Send(std::string bytes, Fault fault);

  const Model model_;
  const Path link_;
  mutable std::mutex mutex_;
  State state_;
  std::string streamed_;
  Descriptor master_;
  Descriptor slave_;
  std::atomic<bool> plugged_ = false;
  std::thread thread_;
};

}  // namespace koalition
