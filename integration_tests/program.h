#pragma once

#include <google/protobuf/util/json_util.h>

#include <csignal>

#include "common/base/worker.h"
#include "koalition/v1/cli.pb.h"
#include "simulator/turntable.h"
#include "testing/helpers.h"

namespace koalition {

using Arguments = std::vector<std::string>;

// Long enough for any machine. No test depends on how quick one is.
inline constexpr double kPatienceSeconds = 120;

// A run of the real program, in a scratch folder. It is killed when this goes.
class Process {
 public:
  // `prefix` goes before the program, as in {"env", "A=1"}.
  Process(const Path& folder, const Arguments& arguments, const Arguments& prefix = {},
          const Path& input = "/dev/null");
  Process(const Process&) = delete;
  ~Process();

  // The exit status, or 128 plus the signal.
  int Wait();
  int Stop(int signal = SIGTERM);
  void Signal(int signal) const;

  std::string out() const;
  std::string errors() const;

  // Waits for it to say where it listens.
  std::string Address() const;

 private:
  Scratch logs_;
  pid_t pid_ = 0;
  int status_ = 0;
};

template <typename Message>
std::vector<Message> JsonLines(const std::string& text) {
  std::vector<Message> messages;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    EXPECT_TRUE(google::protobuf::util::JsonStringToMessage(line, &messages.emplace_back()).ok()) << line;
  }
  return messages;
}

inline Arguments operator+(Arguments a, const Arguments& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

class Program : public testing::Test {
 protected:
  std::unique_ptr<Process> Start(const Arguments& arguments, const Arguments& prefix = {}) {
    return std::make_unique<Process>(scratch_.path(), arguments, prefix);
  }

  // Expects success, and returns standard output.
  std::string Run(const Arguments& arguments, const Arguments& prefix = {});

  // Expects failure, with one line that holds `cause`.
  void ExpectRefusal(const Arguments& arguments, const std::string& cause);

  // Writes a folder of frames, or one picture.
  void Record(const std::string& name, uint64_t camera, const std::vector<Pass>& passes);
  void Photograph(const std::string& name, uint64_t object, double azimuth_degrees = 45);

  // `where` is {"--server", ADDRESS} or {"--data-dir", FOLDER}, with any certificates.
  std::string Listing(const Arguments& where) { return Run(Arguments{"concepts", "list", "--json"} + where); }
  std::vector<v1::Concept> Concepts(const Arguments& where) { return JsonLines<v1::Concept>(Listing(where)); }
  std::vector<v1::Sighting> Sightings(const Arguments& where);
  v1::TeamStatus Status(const Arguments& where) {
    return JsonLines<v1::TeamStatus>(Run(Arguments{"status", "--json"} + where)).at(0);
  }

  // The best detection's name, or else its concept; empty if it has none.
  std::string Recognize(const Arguments& where, const std::string& picture);

  static bool Eventually(const std::function<bool()>& condition) {
    return WaitUntil(condition, kPatienceSeconds, 0.05);
  }

  Scratch scratch_;
};

inline Arguments At(const std::string& address) { return {"--server", address}; }
inline Arguments In(const std::string& folder) { return {"--data-dir", folder}; }
inline Arguments Server(const std::string& listen = "127.0.0.1:0") {
  return {"server", "--data-dir", "hub", "--listen", listen};
}

// Its data folder is NAME.data.
inline Arguments Robot(const std::string& name, const std::string& source) {
  return {"agent", "--name", name, "--data-dir", name + ".data", "--source", source, "--listen", "127.0.0.1:0"};
}

}  // namespace koalition
