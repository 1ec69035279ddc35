#include "robot_agent/bases/serial_port.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "common/base/clock.h"
#include "common/base/worker.h"

namespace koalition {

absl::StatusOr<SerialPort> SerialPort::Open(const std::string& path, uint32_t baud, int stop_bits) {
  const std::map<uint32_t, speed_t> speeds = {
      {9600, B9600}, {19200, B19200}, {38400, B38400}, {57600, B57600}, {115200, B115200}};
  RETURN_IF_ERROR(Require(speeds.contains(baud), "the baud rate must be 9600, 19200, 38400, 57600 or 115200"));
  Descriptor port(open(path.c_str(), O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC));
  if (port.get() < 0) return SystemError(path);
  termios settings{};
  RETURN_IF_ERROR(Require(tcgetattr(port.get(), &settings) == 0, path, " is not a serial port"));
  // The guard of an agent that has just died holds the port for a moment.
  if (!WaitUntil([&] { return flock(port.get(), LOCK_EX | LOCK_NB) == 0; }, 1))
    return absl::UnavailableError(path + " is in use by another program");
  cfmakeraw(&settings);
  cfsetspeed(&settings, speeds.at(baud));
  settings.c_cflag = (settings.c_cflag & ~(CSTOPB | CRTSCTS)) | CLOCAL | CREAD | (stop_bits == 2 ? CSTOPB : 0);
  if (tcsetattr(port.get(), TCSANOW, &settings) != 0) return SystemError(path);
  return SerialPort(path, std::move(port));
}

absl::Status SerialPort::Write(absl::string_view bytes) const {
  const ssize_t written = write(descriptor(), bytes.data(), bytes.size());
  if (written < 0) return SystemError(path_);
  return written == bytes.size() ? absl::OkStatus() : absl::UnavailableError(path_ + ": the line is not draining");
}

absl::StatusOr<std::string> SerialPort::Read(double deadline_seconds) const {
  pollfd line{descriptor(), POLLIN};
  if (poll(&line, 1, std::max(0, static_cast<int>(1000 * (deadline_seconds - SystemClock().Seconds()) + 1))) <= 0)
    return "";
  std::string bytes(4096, 0);
  const ssize_t count = read(descriptor(), bytes.data(), bytes.size());
  if (count <= 0) return absl::UnavailableError(path_ + ": the port has gone; is it unplugged?");
  bytes.resize(count);
  return bytes;
}

void SerialPort::DiscardInput() const { tcflush(descriptor(), TCIFLUSH); }

}  // namespace koalition
