#include "testing/emulators.h"

#include <fcntl.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <string>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "common/base/worker.h"

namespace koalition {

Emulator::Emulator(Model model, Path link) : model_(model), link_(std::move(link)) { PlugIn(); }

void Emulator::PlugIn() {
  master_ = Descriptor(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK));
  if (unlockpt(master_.get()) != 0) std::abort();
  slave_ = Descriptor(open(ptsname(master_.get()), O_RDWR | O_NOCTTY | O_CLOEXEC));
  termios raw{};
  cfmakeraw(&raw);
  tcsetattr(slave_.get(), TCSANOW, &raw);
  std::filesystem::create_symlink(ptsname(master_.get()), link_);
  plugged_ = true;
  thread_ = std::thread([this] { Serve(); });
}

void Emulator::Unplug() {
  if (!plugged_.exchange(false)) return;
  thread_.join();
  std::filesystem::remove(link_);
  master_ = Descriptor();
  slave_ = Descriptor();
}

void Emulator::Change(const std::function<void(State&)>& change) {
  const std::lock_guard lock(mutex_);
  change(state_);
}

Emulator::State Emulator::state() const {
  const std::lock_guard lock(mutex_);
  return state_;
}

void Emulator::Serve() {
  for (std::string input; plugged_;) {
    pollfd line{master_.get(), POLLIN};
    char bytes[256];
    if (poll(&line, 1, 15) > 0) input.append(bytes, std::max<ssize_t>(0, read(master_.get(), bytes, sizeof bytes)));
    std::unique_lock lock(mutex_);
    std::string output;
    if (model_ == Model::kCreate || model_ == Model::kCreate2) {
      for (size_t used = 0; (used = ObeyCreate(input)) > 0;) input.erase(0, used);
      output = CreateFrame();
    } else {
      for (size_t end = 0; (end = input.find(model_ == Model::kKoala ? '\n' : '\r')) != std::string::npos;
           input.erase(0, end + 1))
        output += AnswerKoala(input.substr(0, end)) + "\r\n";
    }
    const Fault fault = state_.fault;
    lock.unlock();
    if (!output.empty()) Send(output, fault);
  }
}

void Emulator::Send(std::string bytes, Fault fault) {
  if (fault == Fault::kMissing) return;
  if (fault == Fault::kLate) SleepSeconds(0.3);
  if (fault == Fault::kGarbled) bytes[bytes.size() / 2 - 1] ^= '\x50';
  const size_t piece = fault == Fault::kSplit ? bytes.size() / 3 + 1 : bytes.size();
  for (size_t at = 0; at < bytes.size(); at += piece) {
    if (at > 0) SleepSeconds(0.002);
    if (write(master_.get(), &bytes[at], std::min(piece, bytes.size() - at)) < 0) return;
  }
}

std::string Emulator::AnswerKoala(const std::string& request) {
  const bool old = model_ == Model::kKoala;
  const std::vector<std::string> fields = absl::StrSplit(request, ',');
  const std::string& letter = fields[0];
  state_.letters += letter;
  const auto obstacles = [&](std::string reply, int count, int nothing) {
    for (int i = 0; i < count; ++i)
      absl::StrAppend(&reply, ",", state_.obstacles.contains(i) ? state_.obstacles[i] : nothing);
    return reply;
  };
  if (letter == "B") return old ? "b,5.02,5.01" : "b,A-02";
  if (letter == "D" && fields.size() == 3 && absl::SimpleAtoi(fields[1], &state_.left_speed) &&
      absl::SimpleAtoi(fields[2], &state_.right_speed))
    return "d";
  if (letter == (old ? "H" : "P"))
    return absl::StrCat(old ? "h," : "p,", static_cast<int32_t>(state_.left_count), ",",
                        static_cast<int32_t>(state_.right_count));
  if (old && letter == "N") return obstacles("n", 16, 0);
  if (old && request == "M,0") return absl::StrCat("m,", static_cast<int>(state_.volts * 50));
  if (!old && letter == "G") return obstacles("g", 9, 1000);
  if (!old && letter == "V") return absl::StrCat("v,1,", static_cast<int>(state_.volts * 10), ",4,0");
  if (!old && request == "A,0") return "a";
  return old ? "z,Protocol error" : "#";
}

size_t Emulator::ObeyCreate(const std::string& input) {
  if (input.empty()) return 0;
  const auto byte = [&](size_t i) { return static_cast<uint8_t>(input[i]); };
  if (byte(0) == 128) state_.mode = 1;
  if (byte(0) == 131) state_.mode = 2;
  if (byte(0) == 145) {
    if (input.size() < 5) return 0;
    if (state_.mode == 2) state_.right_speed = static_cast<int16_t>(byte(1) << 8 | byte(2));
    if (state_.mode == 2) state_.left_speed = static_cast<int16_t>(byte(3) << 8 | byte(4));
    return 5;
  }
  if (byte(0) != 148) return 1;
  if (input.size() < 2 || input.size() < 2 + byte(1)) return 0;
  streamed_ = input.substr(2, byte(1));
  return 2 + streamed_.size();
}

std::string Emulator::CreateFrame() {
  if (streamed_.empty()) return "";
  if (state_.cliff) state_.mode = 1, state_.left_speed = state_.right_speed = 0;
  const std::map<int, int> bytes = {{7, state_.bumps}, {9, 0},  {10, state_.cliff ? 1 : 0},
                                    {11, 0},           {12, 0}, {35, state_.mode}};
  const bool first = model_ == Model::kCreate;
  const std::map<int, int64_t> words = {{first ? 19 : 43, state_.left_count},
                                        {first ? 20 : 44, state_.right_count},
                                        {22, state_.volts * 1000},
                                        {25, state_.volts > 12 ? 2000 : 100},
                                        {26, 2700},
                                        {41, state_.right_speed},
                                        {42, state_.left_speed}};
  if (first) state_.left_count = state_.right_count = 0;
  std::string frame = {19, 0};
  for (const char id : streamed_) {
    if (bytes.contains(id)) frame += {id, static_cast<char>(bytes.at(id))};
    if (words.contains(id)) frame += {id, static_cast<char>(words.at(id) >> 8), static_cast<char>(words.at(id))};
  }
  frame[1] = static_cast<char>(frame.size() - 2);
  return frame + static_cast<char>(-std::accumulate(frame.begin(), frame.end(), 0));
}

}  // namespace koalition
