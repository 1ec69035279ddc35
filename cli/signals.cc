#include "cli/signals.h"

#include <atomic>
#include <csignal>

namespace koalition {
namespace {

std::atomic<bool> stop_requested = false;

}  // namespace

void CatchStopSignals(bool to_the_end) {
  struct sigaction action {};
  action.sa_handler = [](int) { stop_requested = true; };
  action.sa_flags = to_the_end ? SA_RESTART : SA_RESETHAND | SA_RESTART;
  sigaction(SIGTERM, &action, nullptr);
  sigaction(SIGINT, &action, nullptr);
  if (to_the_end) sigaction(SIGHUP, &action, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
}

bool StopRequested() { return stop_requested; }

}  // namespace koalition
