#pragma once

#include <random>

#include "core/env/random.hpp"

namespace reprise::real {

// Numbers from a quick generator that the system seeds, and secrets from OpenSSL.
class SystemRandom final : public Random {
 public:
  SystemRandom();

  std::uint64_t next() override { return engine_(); }
  void secret_bytes(std::span<std::uint8_t> out) override;

 private:
  std::mt19937_64 engine_;
};

}  // namespace reprise::real
