#pragma once

#include <cstdint>
#include <random>
#include <string>

namespace koalition {

// Where keys and ids come from.
class Random {
 public:
  virtual ~Random() = default;
  virtual std::string Bytes(size_t count) = 0;
};

// The kernel's generator. Thread-safe, and fit for keys.
Random& SystemRandom();

// Gives the same values for the same seed on every platform. For simulations; not thread-safe.
class SeededRandom : public Random {
 public:
  explicit SeededRandom(uint64_t seed) : engine_(seed) {}

  std::string Bytes(size_t count) override;
  uint64_t Next() { return engine_(); }
  double Uniform(double low = 0, double high = 1) {
    return low + (high - low) * static_cast<double>(engine_() >> 11) * 0x1p-53;
  }
  int Below(size_t count) { return static_cast<int>(engine_() % count); }
  bool Chance(double probability) { return Uniform() < probability; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace koalition
