#include "cli/signals.h"

#include <atomic>
#include <csignal>

namespace koalition {
namespace {

std::atomic<bool> stop_requested = false;

}  // namespace

void CatchStopSignals(bool hangup) {
  struct sigaction action {};
  action.sa_handler = [](int) { stop_requested = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGTERM, &action, nullptr);
  sigaction(SIGINT, &action, nullptr);
  if (hangup) sigaction(SIGHUP, &action, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
}

bool StopRequested() { return stop_requested; }

}  // namespace koalition
