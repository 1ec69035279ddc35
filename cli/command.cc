#include "cli/command.h"

#include <CLI/CLI.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/cord.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "common/base/files.h"
#include "common/base/log.h"
#include "common/base/release.h"
#include "common/base/text.h"

namespace koalition {
namespace {

constexpr char kSkippedTag[] = "skipped";
constexpr int kFailed = 1;
constexpr int kBadUsage = 2;
constexpr int kSkipped = 3;

int Fail(absl::string_view message, int exit_status) {
  PrintError(message);
  return exit_status;
}

std::string VariableFor(const std::string& name) {
  return "KOALITION_" + absl::StrReplaceAll(absl::AsciiStrToUpper(name.substr(2)), {{"-", "_"}});
}

// By option name.
absl::StatusOr<std::map<std::string, std::vector<std::string>>> ReadConfig(const std::string& path) {
  std::map<std::string, std::vector<std::string>> values;
  if (path.empty()) return values;
  ASSIGN_OR_RETURN(const std::vector<std::string> lines, ReadLines(path, 1 << 20));
  // Line by line, because CLI11 would join the values of a key that is given twice.
  for (const std::string& line : lines) {
    std::istringstream stream(line);
    const std::vector<CLI::ConfigItem> items = CLI::ConfigTOML().from_config(stream);
    if (items.empty()) continue;
    const CLI::ConfigItem& item = items[0];
    RETURN_IF_ERROR(Require(!absl::StrContains(line, '[') || absl::StrContains(line, ']'), path,
                            ": write the list of '", item.name, "' on one line"));
    RETURN_IF_ERROR(Require(item.parents.empty(), path, ": it has no sections; put each key at the top"));
    std::vector<std::string> inputs = item.inputs;
    for (std::string& input : inputs) {
      RETURN_IF_ERROR(
          Require(std::ranges::count(line, '"') % 2 == 0 && !input.starts_with("“") && !input.starts_with("‘"), path,
                  ": '", item.name, "' has a curly or unclosed quote"));
      if (const char* home = getenv("HOME"); home != nullptr && input.starts_with("~/")) input.replace(0, 1, home);
    }
    const std::string name = "--" + absl::StrReplaceAll(absl::AsciiStrToLower(item.name), {{"_", "-"}});
    RETURN_IF_ERROR(Require(values.emplace(name, inputs).second, path, ": '", item.name, "' is given twice"));
  }
  return values;
}

}  // namespace

Command::Command(const std::string& description)
    : root_(std::make_unique<CLI::App>(description, "koalition")), app_(root_.get()) {
  app_->set_version_flag("--version", absl::StrCat("koalition ", kRelease));
  app_->get_formatter()->column_width(34);
  app_->footer("Example:\n  koalition demo\n\nEach command has its own --help.");
}

Command::Command(CLI::App* app) : app_(app) {}

Command::~Command() = default;

Command& Command::Group(const std::string& name, const std::string& description) {
  app_->require_subcommand(0, 1);
  CLI::App* child = app_->add_subcommand(name, description);
  child->require_subcommand(0, 0)->footer("Each command has its own --help, with an example.");
  return *children_.emplace_back(new Command(child));
}

Command& Command::Add(const std::string& name, const std::string& description, const std::string& example) {
  Command& command = Group(name, description);
  command.app_->footer("Example:\n  " + example +
                       "\n\nAn option such as --data-dir can also come from KOALITION_DATA_DIR or from --config.");
  command.Flag("--json", command.json_, "Print one JSON object a line");
  command.Option("--config", "FILE", command.config_, "Read options from this file, as `key = value` lines");
  command.Flag("--verbose", command.verbose_, "Also log contacts and verdicts");
  for (const char* common : {"--json", "--config", "--verbose"})
    command.app_->get_option(common)->group("Options of every command");
  return command;
}

template <typename T>
void Command::Option(const std::string& name, const std::string& shape, T& value, const std::string& help, Need need) {
  CLI::Option* option =
      app_->add_option(name, value, need == kRequired ? help + " (required)" : help)->type_name(shape);
  if (value != T()) option->capture_default_str();
  if (need == kRequired) required_.push_back(name);
}

template void Command::Option(const std::string&, const std::string&, std::string&, const std::string&, Need);
template void Command::Option(const std::string&, const std::string&, std::vector<std::string>&, const std::string&,
                              Need);
template void Command::Option(const std::string&, const std::string&, double&, const std::string&, Need);
template void Command::Option(const std::string&, const std::string&, uint32_t&, const std::string&, Need);

void Command::Choice(const std::string& name, const std::vector<std::string>& choices, std::string& value,
                     const std::string& help) {
  Option(name, CLI::detail::join(choices, "|"), value, help);
  app_->get_option(name)->transform(CLI::IsMember(choices, CLI::ignore_case).description(""));
}

void Command::Flag(const std::string& name, bool& value, const std::string& help) { app_->add_flag(name, value, help); }

Command::Source Command::SourceOf(const std::string& name) const {
  return sources_.contains(name) ? sources_.at(name) : Source::kDefault;
}

Command& Command::Chosen() {
  for (const std::unique_ptr<Command>& child : children_) {
    if (child->app_->parsed()) return child->Chosen();
  }
  return *this;
}

bool Command::AnyHasOption(const std::string& name) const {
  return app_->get_option_no_throw(name) != nullptr ||
         std::ranges::any_of(children_, [&](const auto& child) { return child->AnyHasOption(name); });
}

// One file serves all commands, so a key is an error only if none of them has it.
absl::Status Command::ReadDefaults(const Command& root) {
  if (const char* path = getenv("KOALITION_CONFIG"); path != nullptr && config_.empty()) config_ = path;
  ASSIGN_OR_RETURN(const auto config, ReadConfig(config_));
  for (const auto& [name, values] : config)
    RETURN_IF_ERROR(Require(root.AnyHasOption(name), config_, ": unknown key '", name.substr(2), "'"));
  for (CLI::Option* option : app_->get_options()) {
    const std::string name = option->get_name();
    if (!name.starts_with("--") || name == "--help" || name == flag_only_) continue;
    const char* variable = getenv(VariableFor(name).c_str());
    std::vector<std::string> values;
    if (option->count() > 0) {
      sources_[name] = Source::kFlag;
    } else if (variable != nullptr && *variable != 0) {
      sources_[name] = Source::kEnvironment;
      values = {variable};
    } else if (config.contains(name)) {
      sources_[name] = Source::kConfig;
      values = config.at(name);
    }
    // Without quotes, CLI11 splits a value at its spaces.
    if (values.size() > 1 && option->get_items_expected_max() <= 1) values = {CLI::detail::join(values, " ")};
    if (!values.empty()) option->add_result(values)->run_callback();
  }
  for (const std::string& name : required_)
    RETURN_IF_ERROR(Require(app_->get_option(name)->count() > 0, name, " is required; see --help"));
  return absl::OkStatus();
}

int Command::Main(int argc, char** argv) {
  try {
    app_->parse(argc, argv);
    if (!Chosen().run_) {
      std::cerr << app_->help();
      return kBadUsage;
    }
    if (const absl::Status status = Chosen().ReadDefaults(*this); !status.ok())
      return Fail(status.message(), kBadUsage);
  } catch (const CLI::Success& done) {
    return app_->exit(done);
  } catch (const CLI::Error& error) {
    return Fail(absl::StrCat(error.what(), "; see --help"), kBadUsage);
  }
  SetLogLevel(Chosen().verbose_ ? LogLevel::kInfo : LogLevel::kWarning);
  const absl::Status status = Chosen().run_();
  if (status.ok() && !std::cout.flush()) return Fail("cannot write to standard output", kFailed);
  return status.ok() ? 0 : Fail(status.message(), status.GetPayload(kSkippedTag) ? kSkipped : kFailed);
}

void PrintError(absl::string_view message) { std::cerr << "koalition: " + Printable(message) + "\n"; }

absl::Status SkippedInput(size_t count, const std::string& noun) {
  if (count == 0) return absl::OkStatus();
  absl::Status status = absl::DataLossError(absl::StrCat("skipped ", Counted(count, noun), " that could not be read"));
  status.SetPayload(kSkippedTag, absl::Cord());
  return status;
}

}  // namespace koalition
