#pragma once

#include <termios.h>

#include <optional>
#include <string>

namespace koalition {

// Standard input, key by key and with no echo, for as long as this lasts.
class Keyboard {
 public:
  Keyboard();
  Keyboard(const Keyboard&) = delete;
  ~Keyboard();

  // What has been typed, after waiting at most that long. Nothing once the input has ended.
  std::optional<std::string> Read(int milliseconds) const;

  // Drops what has been typed and not read.
  void Discard() const;

 private:
  termios before_{};
  const bool terminal_;
};

}  // namespace koalition
