#include "cli/keyboard.h"

#include <poll.h>
#include <unistd.h>

namespace koalition {

Keyboard::Keyboard() : terminal_(tcgetattr(STDIN_FILENO, &before_) == 0) {
  termios raw = before_;
  raw.c_lflag &= ~(ICANON | ECHO);
  raw.c_cc[VMIN] = 1;
  if (terminal_) tcsetattr(STDIN_FILENO, TCSAFLUSH, &raw);
}

Keyboard::~Keyboard() {
  if (terminal_) tcsetattr(STDIN_FILENO, TCSAFLUSH, &before_);
}

std::optional<std::string> Keyboard::Read(int milliseconds) const {
  pollfd input{STDIN_FILENO, POLLIN};
  if (poll(&input, 1, milliseconds) <= 0) return "";
  std::string keys(4096, 0);
  const ssize_t count = read(STDIN_FILENO, keys.data(), keys.size());
  return count > 0 ? std::optional(keys.substr(0, count)) : std::nullopt;
}

void Keyboard::Discard() const { tcflush(STDIN_FILENO, TCIFLUSH); }

}  // namespace koalition
