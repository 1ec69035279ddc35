#include "robot_agent/bases/stop_guard.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <string>
#include <utility>

#include "robot_agent/bases/base.h"

namespace koalition {
namespace {

// Runs after a fork from a process with threads, so it makes system calls only.
[[noreturn]] void Guard(int line, int port, const std::string& stop_command) {
  setsid();
  prctl(PR_SET_NAME, "stop-guard");  // So that `killall koalition` spares it.
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  // It must not keep the agent's data folder or sockets.
  const auto [low, high] = std::minmax(line, port);
  if (low > 0) close_range(0, low - 1, 0);
  close_range(low + 1, high - 1, 0);
  close_range(high + 1, ~0U, 0);

  const auto stop = [&] {
    for (int copy = 0; copy < 3; ++copy) {  // In case the line garbles one.
      if (write(port, stop_command.data(), stop_command.size()) < 0) return;
      poll(nullptr, 0, 15);
    }
  };
  for (char moving = 0;;) {
    pollfd agent{line, POLLIN};
    if (poll(&agent, 1, moving != 0 ? static_cast<int>(1000 * kSpeedHoldsSeconds) : -1) == 0) {
      stop();  // And again each time, because a stalled agent may yet send the speed that it was about to.
    } else if (read(line, &moving, 1) <= 0) {
      stop();
      _exit(0);
    }
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<StopGuard>> StopGuard::Start(const SerialPort& port, const std::string& stop_command) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return SystemError("the stop guard");
  Descriptor ours(ends[0]);
  const Descriptor theirs(ends[1]);
  const pid_t process = fork();
  if (process < 0) return SystemError("the stop guard");
  if (process == 0) Guard(theirs.get(), port.descriptor(), stop_command);
  return std::unique_ptr<StopGuard>(new StopGuard(std::move(ours), process));
}

StopGuard::~StopGuard() {
  shutdown(line_.get(), SHUT_RDWR);
  waitpid(process_, nullptr, 0);
}

absl::Status StopGuard::Renew(bool moving) const {
  const char byte = moving ? 1 : 0;
  return send(line_.get(), &byte, 1, MSG_NOSIGNAL | MSG_DONTWAIT) == 1
             ? absl::OkStatus()
             : absl::UnavailableError("the stop guard has gone");
}

}  // namespace koalition
