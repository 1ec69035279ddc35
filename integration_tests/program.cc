#include "integration_tests/program.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/vision/image_io.h"

namespace koalition {
namespace {

std::string Content(const Path& path) { return ReadFile(path, 1 << 26).value_or(""); }

}  // namespace

Process::Process(const Path& folder, const Arguments& arguments, const Arguments& prefix, const Path& input) {
  Arguments line = prefix + Arguments{KOALITION_PROGRAM} + arguments;
  std::vector<char*> pointers;
  for (std::string& word : line) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, input.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (logs_ / "out").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (logs_ / "errors").c_str(), O_WRONLY | O_CREAT, 0600);
  EXPECT_EQ(posix_spawnp(&pid_, pointers[0], &actions, nullptr, pointers.data(), environ), 0) << line[0];
  posix_spawn_file_actions_destroy(&actions);
}

Process::~Process() {
  Stop(SIGKILL);
  EXPECT_THAT(errors(), testing::Not(testing::ContainsRegex("Sanitizer|runtime error")));
  if (testing::Test::HasFailure()) std::cerr << errors();
}

void Process::Signal(int signal) const {
  if (pid_ != 0) kill(pid_, signal);
}

int Process::Wait() {
  int raw = 0;
  if (pid_ == 0) return status_;
  if (!WaitUntil([&] { return waitpid(pid_, &raw, WNOHANG) != 0; }, kPatienceSeconds)) return -1;
  pid_ = 0;
  return status_ = WIFEXITED(raw) ? WEXITSTATUS(raw) : 128 + WTERMSIG(raw);
}

int Process::Stop(int signal) {
  Signal(signal);
  return Wait();
}

std::string Process::out() const { return Content(logs_ / "out"); }
std::string Process::errors() const { return Content(logs_ / "errors"); }

std::string Process::Address() const {
  EXPECT_TRUE(WaitUntil([&] { return out().find('\n') != std::string::npos; }, kPatienceSeconds)) << errors();
  const std::string line = out().substr(0, out().find('\n'));
  return line.substr(line.rfind(' ') + 1);
}

std::string Program::Run(const Arguments& arguments, const Arguments& prefix) {
  Process process(scratch_.path(), arguments, prefix);
  EXPECT_EQ(process.Wait(), 0) << testing::PrintToString(arguments);
  return process.out();
}

void Program::ExpectRefusal(const Arguments& arguments, const std::string& cause) {
  Process process(scratch_.path(), arguments);
  EXPECT_THAT(process.Wait(), testing::AnyOf(1, 2)) << cause;
  EXPECT_THAT(process.errors(), testing::HasSubstr(cause));
  EXPECT_EQ(std::ranges::count(process.errors(), '\n'), 1) << cause;
}

void Program::Record(const std::string& name, uint64_t camera, const std::vector<Pass>& passes) {
  ASSERT_OK(MakeFolder(scratch_ / name));
  const auto source = MakeTurntableSource(camera, passes);
  for (int i = 0; i < source->length(); ++i) {
    ASSERT_OK(WriteImage(scratch_ / name / absl::StrCat("frame", i, ".jpg"), std::get<Frame>(source->Next()).image));
  }
}

void Program::Photograph(const std::string& name, uint64_t object, double azimuth_degrees) {
  const DrawnObject drawn(object);
  ASSERT_OK(WriteImage(scratch_ / name, DrawnCamera(99).Shoot(&drawn, azimuth_degrees)));
}

std::vector<v1::Sighting> Program::Sightings(const Arguments& where) {
  std::vector<v1::Sighting> all;
  for (const v1::Concept& known : Concepts(where))
    all.insert(all.end(), known.sightings().begin(), known.sightings().end());
  return all;
}

std::string Program::Recognize(const Arguments& where, const std::string& picture) {
  const v1::RecognizedImage line =
      JsonLines<v1::RecognizedImage>(Run(Arguments{"recognize", "--json", picture} + where)).at(0);
  if (line.detections().empty()) return "";
  return line.detections(0).has_name() ? line.detections(0).name() : line.detections(0).concept_id();
}

}  // namespace koalition
