#include "common/base/random.h"

namespace koalition {
namespace {

template <typename Engine>
std::string Draw(Engine& engine, size_t count) {
  std::string bytes(count, 0);
  for (char& byte : bytes) byte = static_cast<char>(engine());
  return bytes;
}

class KernelRandom : public Random {
 public:
  std::string Bytes(size_t count) override {
    std::random_device device("getentropy");
    return Draw(device, count);
  }
};

}  // namespace

Random& SystemRandom() {
  static KernelRandom random;
  return random;
}

std::string SeededRandom::Bytes(size_t count) { return Draw(engine_, count); }

}  // namespace koalition
