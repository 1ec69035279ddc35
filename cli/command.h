#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "common/base/status.h"

namespace CLI {
class App;
}

namespace koalition {

// A command or a group of commands. Only command.cc includes CLI11, which is slow to compile.
//
// An option called "--data-dir" is also read from KOALITION_DATA_DIR, and then from the key `data-dir` of the --config
// file. A name without dashes is positional, and is read from the command line alone.
class Command {
 public:
  enum Need { kOptional, kRequired };
  enum class Source { kDefault, kConfig, kEnvironment, kFlag };

  // The whole program.
  explicit Command(const std::string& description);
  ~Command();

  Command& Group(const std::string& name, const std::string& description);

  // Every command gets --json, --config and --verbose.
  Command& Add(const std::string& name, const std::string& description, const std::string& example);

  // Storage for a command's options, which lasts as long as the command.
  template <typename Flags>
  Flags& Keep() {
    auto flags = std::make_shared<Flags>();
    kept_.push_back(flags);
    return *flags;
  }

  // For a string, a list of strings, a double or an unsigned number. `shape` is the value's name in the help.
  template <typename T>
  void Option(const std::string& name, const std::string& shape, T& value, const std::string& help,
              Need need = kOptional);
  void Choice(const std::string& name, const std::vector<std::string>& choices, std::string& value,
              const std::string& help);
  void Flag(const std::string& name, bool& value, const std::string& help);

  // For an option whose name means something else in the environment and in the config file.
  void FlagOnly(const std::string& name) { flag_only_ = name; }

  void Run(std::function<absl::Status()> run) { run_ = std::move(run); }

  Source SourceOf(const std::string& name) const;
  bool json() const { return json_; }

  // Parses the arguments, runs the chosen command, and returns the exit status.
  int Main(int argc, char** argv);

 private:
  explicit Command(CLI::App* app);
  Command& Chosen();
  bool AnyHasOption(const std::string& name) const;
  absl::Status ReadDefaults(const Command& root);

  std::unique_ptr<CLI::App> root_;
  CLI::App* app_;
  std::list<std::unique_ptr<Command>> children_;
  std::vector<std::shared_ptr<void>> kept_;
  std::vector<std::string> required_;
  std::map<std::string, Source> sources_;
  std::function<absl::Status()> run_;
  std::string flag_only_;
  std::string config_;
  bool json_ = false;
  bool verbose_ = false;
};

// One line on standard error.
void PrintError(absl::string_view message);

// For a command that did its work, apart from some damaged input that it has named. Its exit status is 3.
absl::Status SkippedInput(size_t count, const std::string& noun);

}  // namespace koalition
